# What the TAP tests share.
package FilterTest;

use strict;
use warnings FATAL => 'all';

use Exporter 'import';
use File::Spec;
use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(start_primary start_standby catch_up crash overwrite sql sql_is sql_fails
	open_session start_blocked run_clients set_clock);

# start_primary(NAME, SETTING...): a server with the extension, ready for a standby.
sub start_primary
{
	my ($name, @settings) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(allows_streaming => 1);
	$node->append_conf('postgresql.conf',
		join "\n", 'shared_buffers = 32MB', 'log_statement = none', @settings);
	$node->start;
	sql($node, 'CREATE EXTENSION bloomfilter');
	return $node;
}

sub start_standby
{
	my ($name, $primary) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	# A checkpoint, such as the one that ends crash recovery, must not recycle
	# WAL that the standby has yet to receive.
	$primary->append_conf('postgresql.conf', 'wal_keep_size = 1GB');
	$primary->reload;

	$primary->backup($name);
	$node->init_from_backup($primary, $name, has_streaming => 1);
	$node->start;
	return $node;
}

# VACUUM doesn't flush its WAL, but a commit after it does.
sub catch_up
{
	my ($primary, $standby) = @_;

	sql($primary, q{SELECT pg_logical_emit_message(true, 'test', 'flush')});
	return $primary->wait_for_catchup($standby, 'replay', $primary->lsn('flush'));
}

# Stops without a checkpoint, and recovers from WAL.
sub crash
{
	my ($node) = @_;

	$node->stop('immediate');
	$node->start;
	return;
}

# Changes a relation's file behind the server's back.
sub overwrite
{
	my ($node, $relation, $offset, $bytes) = @_;
	my $path = $node->data_dir . '/' . sql($node, "SELECT pg_relation_filepath('$relation')");

	$node->stop;
	open my $file, '+<:raw', $path or die "$path: $!";
	seek $file, $offset, 0 or die "$path: $!";
	print $file $bytes;
	close $file or die "$path: $!";
	$node->start;
	return;
}

sub sql
{
	my ($node, $query) = @_;

	return $node->safe_psql('postgres', $query);
}

sub sql_is
{
	my ($node, $query, $expected, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return is(sql($node, $query), $expected, $name);
}

sub sql_fails
{
	my ($node, $query, $message, $name) = @_;
	my (undef, undef, $stderr) = $node->psql('postgres', $query);
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	return like($stderr, qr/ERROR: .*$message/, $name);
}

# Runs a query, and returns a function that runs a last one and gives its output.
sub open_session
{
	my ($node, $query) = @_;
	my ($in, $out) = ("$query; SELECT 'started';\n", '');
	my $psql = IPC::Run::start([ 'psql', '-XqAt', $node->connstr('postgres') ],
		\$in, \$out, IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));

	$psql->pump until $out =~ /started\n/;
	return sub {
		($in, $out) = ("$_[0];\n\\q\n", '');
		$psql->finish;
		return $out;
	};
}

# Starts a command, and returns when it waits for a lock. Call finish() on the result.
sub start_blocked
{
	my ($node, $command) = @_;
	my $psql = IPC::Run::start([ 'psql', '-Xq', "--command=$command", $node->connstr('postgres') ]);

	$node->poll_query_until('postgres', 'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted')
		or die "never waited for a lock: $command";
	return $psql;
}

# run_clients(NODE, CLIENTS, TRANSACTIONS EACH, NAME, SCRIPT...): runs a random
# mix of pgbench scripts, and passes if every transaction succeeds.
sub run_clients
{
	my ($node, $clients, $transactions, $name, @scripts) = @_;
	my $dir = PostgreSQL::Test::Utils::tempdir();
	my $total = $clients * $transactions;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	append_to_file("$dir/$_", $scripts[$_]) for 0 .. $#scripts;
	my ($stdout, $stderr) = run_command(
		[
			'pgbench', '--no-vacuum', "--client=$clients", "--transactions=$transactions",
			(map { "--file=$dir/$_" } 0 .. $#scripts), $node->connstr($ENV{PGDATABASE})
		]);

	# A deadlock doesn't make pgbench fail, but it does lower this count.
	return like("$stdout\n$stderr", qr{actually processed: $total/$total$}m, $name);
}

my $clock_file;

# set_clock(DAY, HOUR): moves the clock of every program started since the first call. It runs
# on from there. Day 0 began at a midnight in UTC, and so did a period of a ttl of four days.
# Before PostgreSQL 16, background workers are forked in a signal handler and keep the real time.
# So day 0 is in the past: in 14, a VACUUM in the future waits for statistics that never catch up.
sub set_clock
{
	my ($day, $hour) = @_;
	my $offset = (15_000 + $day) * 86_400 + ($hour // 0) * 3600 - time;

	if (!$clock_file)
	{
		my ($library) = glob '/usr/{lib/*,lib*,local/lib}/faketime/libfaketime.so.1';

		$library or die 'libfaketime is not installed';
		$clock_file = File::Spec->rel2abs(PostgreSQL::Test::Utils::tempdir()) . '/clock';

		## no critic (RequireLocalizedPunctuationVars)
		@ENV{qw(LD_PRELOAD FAKETIME_TIMESTAMP_FILE FAKETIME_NO_CACHE FAKETIME_DONT_FAKE_MONOTONIC)} =
		  ($library, $clock_file, 1, 1);
	}

	# The file is read at every look at the clock, so it must never be seen half written.
	append_to_file("$clock_file.new", sprintf "%+d\n", $offset);
	rename "$clock_file.new", $clock_file or die "$clock_file: $!";
	return;
}

1;
