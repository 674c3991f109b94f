# Each release still installs as it was recorded, and an update changes only what is listed here.

use strict;
use warnings FATAL => 'all';

use Digest::SHA 'sha256_hex';
use File::Basename;
use FilterTest;
use FindBin;
use PostgreSQL::Test::Utils;
use Test::More;

# Databases have run these, so a change belongs in the next update script.
my %released = (
	'bloomfilter--1.0.0.sql' => '1a3bf59e828dc632eef2f23e0b85b80b44db0f0e4daf217ce690a48a671aabf9',
	'bloomfilter--1.0.0--1.1.0.sql' => '33f1c762dff0dadaf55cf6c85550b7a38b906c98fce1699e86895e0da3c3dec4',
	'bloomfilter--1.1.0--1.2.0.sql' => '26a8eea34c1558afa6889bcfa7c88dd841eb3f493e5927544edb12fd84147e9e');

is(sha256_hex(slurp_file("$FindBin::RealBin/../../sql/extension/$_")), $released{$_}, "$_ is as it was released")
  for sort keys %released;

# The earlier objects that the step to each version alters. Users' objects may depend on any of them.
my %altered = (
	'1.1.0' => [
		(map { ("function ${_}_agg_step(internal,anycompatiblenonarray)",
				"function ${_}_agg_step(internal,anycompatiblenonarray,double precision)",
				"function ${_}_agg_step(internal,anycompatiblenonarray,double precision,double precision)")
		} qw(bf cbf cf)),
		'function bf_snapshot(text)', 'function cbf_snapshot(text)', 'view bloom_filters'
	],
	'1.2.0' => [ 'operator family jsonb_ops for access method bloomskip', 'view bloom_filters' ]);

my $fixtures = "$FindBin::RealBin/../fixtures";
my @releases = map { basename(dirname($_)) } glob "$fixtures/*/interface.txt" or die "$fixtures has no release";
my $node = start_primary('primary');
my $current = sql($node, q{SELECT default_version FROM pg_available_extensions WHERE name = 'bloomfilter'});

sql($node, 'CREATE ROLE owner');

sub lines
{
	return split /\n/, $node->safe_psql('updated', @_);
}

sub recorded
{
	my ($release) = @_;

	return split /\n/, slurp_file("$fixtures/$release/interface.txt");
}

sub interface
{
	my ($schema) = @_;

	return lines(slurp_file("$fixtures/interface.sql") =~ s/^SET search_path = \Kpublic/$schema/mr);
}

sub missing_from
{
	my ($list, @wanted) = @_;
	my %has = map { $_ => 1 } @$list;

	return grep { !$has{$_} } @wanted;
}

# Each of the extension's objects by its id, with its name and a digest of its rows in the catalogs.
sub objects
{
	my ($schema) = @_;

	return map { /^(.*?)\|(.*)\|(.*)$/; $1 => { name => $2, digest => $3 } } lines(qq{
		SET search_path = $schema;
		CREATE FUNCTION pg_temp.catalog_row(catalog regclass, id oid, OUT result text) LANGUAGE plpgsql
		AS 'BEGIN EXECUTE format(''SELECT t::text FROM %s t WHERE oid = %s'', catalog, id) INTO STRICT result; END';
		SELECT classid || ' ' || objid, pg_describe_object(classid, objid, 0), md5(concat(
			pg_temp.catalog_row(classid, objid),
			ARRAY(SELECT t::text FROM pg_description t WHERE (classoid, objoid) = (classid, objid) ORDER BY 1),
			ARRAY(SELECT t::text FROM pg_aggregate t WHERE aggfnoid = objid),
			ARRAY(SELECT t::text FROM pg_attribute t WHERE attrelid = objid ORDER BY 1),
			ARRAY(SELECT t::text FROM pg_rewrite t WHERE ev_class = objid ORDER BY 1),
			ARRAY(SELECT t::text FROM pg_constraint t WHERE objid IN (conrelid, contypid) ORDER BY 1),
			ARRAY(SELECT t::text FROM pg_amop t WHERE amopfamily = objid ORDER BY 1),
			ARRAY(SELECT t::text FROM pg_amproc t WHERE amprocfamily = objid ORDER BY 1)))
		FROM pg_depend JOIN pg_extension e ON refobjid = e.oid
		WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e' AND extname = 'bloomfilter'});
}

my ($first, @later) = split /--/, sql($node, qq{
	SELECT path FROM pg_extension_update_paths('bloomfilter') WHERE source = '1.0.0' AND target = '$current'});
is_deeply([ missing_from([ $first, @later ], @releases) ], [], "every release can be updated to $current");
is_deeply([ missing_from([ map { /([\d.]+)\.sql$/ } keys %released ], @releases) ],
	[], q{every release's script has its digest above});

for my $case ([ 'a superuser', 'NONE', 'public' ], [ q{the database's owner}, 'owner', '"Odd ""one""; %s"' ])
{
	my ($who, $role, $schema) = @$case;
	my $as_installer = "SET ROLE $role; SET search_path = ''; SET client_min_messages = warning;";
	my (%before, @promised);

	sql($node, 'CREATE DATABASE updated OWNER owner');
	for my $version ($first, @later)
	{
		lines($as_installer . ($version eq $first
			? "CREATE SCHEMA IF NOT EXISTS $schema; CREATE EXTENSION bloomfilter SCHEMA $schema VERSION '$version'"
			: "ALTER EXTENSION bloomfilter UPDATE TO '$version'"));

		my %after = objects($schema);
		my @facts = interface($schema);

		push @promised, recorded($version) if grep { $_ eq $version } @releases;
		is(join("\n", missing_from(\@facts, @promised)), '', "for $who, $version has all that was released by then");

		if ($version ne $first)
		{
			my @dropped = grep { !$after{$_} } keys %before;
			my @changed = grep { $after{$_} && $after{$_}{digest} ne $before{$_}{digest} } keys %before;

			is(join("\n", sort map { $before{$_}{name} } @dropped), '', "for $who, the step to $version drops nothing");
			is( join("\n", sort map { $before{$_}{name} } @changed),
				join("\n", sort @{ $altered{$version} // [] }),
				"for $who, the step to $version alters only what is listed");
		}
		%before = %after;
	}
	sql($node, 'DROP DATABASE updated');
}

# A body that is stored parsed has its * expanded, so it lacks the columns that the view gains.
my $listed = 'FUNCTION listed() RETURNS SETOF bloom_filters BEGIN ATOMIC SELECT * FROM bloom_filters; END';

sql($node, qq{
	DROP EXTENSION bloomfilter;
	CREATE EXTENSION bloomfilter VERSION '1.1.0';
	SELECT bloom_reserve('seen', ttl => '36 hours');
	CREATE VIEW own AS SELECT * FROM bloom_filters;
	CREATE $listed;
	CREATE FUNCTION quoted() RETURNS SETOF bloom_filters LANGUAGE sql AS 'SELECT * FROM bloom_filters';
});
sql_is($node, 'SELECT name, ready FROM listed()', 'seen|t', 'the view works before the update');
sql($node, 'ALTER EXTENSION bloomfilter UPDATE');
sql_is($node, 'SELECT own.name, ttl FROM own, quoted()', 'seen|1 day 12:00:00', 'so do its dependents after it');
sql_fails($node, 'SELECT listed()', qr/return type mismatch/, 'but for a parsed body that returns its rows');
sql_is($node, "CREATE OR REPLACE $listed; SELECT removable FROM listed()", 'f', 'which works once it is replaced');

done_testing();
