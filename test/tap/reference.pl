# Holds docs/reference.md against the catalog: it must list all that exists, and nothing else.
use strict;
use warnings FATAL => 'all';

use File::Basename;
use FilterTest;
use PostgreSQL::Test::Utils;
use Test::More;

my $root = dirname(__FILE__) . '/../..';
my $page = slurp_file("$root/docs/reference.md");
my $node = start_primary('reference');

# An entry is a list item, "- `term`, `term`: what they are". Returns each entry's terms.
sub entries
{
	my ($heading) = @_;
	my (undef, $section) = $page =~ /^(#+) \Q$heading\E\n(.*?)(?=^(?!\1#)#|\z)/ms
	  or die "the reference has no section \"$heading\"";

	return map { [ s/\s+/ /gr =~ /`(.*?)`/g ] } $section =~ /^- ((?:`[^`]+`,\s+)*`[^`]+`):/mg;
}

sub terms
{
	my ($heading) = @_;

	return map { @$_ } entries($heading);
}

# A bare name takes the arguments before it, and "f(a [, b])" stands for f(a) and f(a, b).
sub calls
{
	my ($arguments, @calls);

	for my $term (@_)
	{
		my ($name, $own) = $term =~ /^(\w+)(?:\((.*)\))?$/ or die "\"$term\" is not a call";
		my @parts = split / \[/, ($arguments = $own // $arguments) =~ tr/]//dr;

		push @calls, map { "$name(" . join('', @parts[ 0 .. $_ ]) . ')' } 0 .. $#parts;
	}
	return @calls;
}

sub query
{
	my ($query) = @_;

	return split /\n/, sql($node, "LOAD 'bloomfilter'; $query");
}

# members(CATALOG, EXPRESSION, CONDITION): describes the extension's objects in that catalog.
sub members
{
	my ($catalog, $expression, $condition) = @_;

	$condition //= 'true';
	return query(
		qq{SELECT $expression FROM $catalog JOIN pg_depend ON (classid, objid) = ('$catalog'::regclass, oid)
		WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'bloomfilter')
		  AND deptype = 'e' AND $condition});
}

sub without
{
	my ($all, $unwanted) = @_;
	my %unwanted = map { $_ => 1 } @$unwanted;

	return grep { !$unwanted{$_} } @$all;
}

sub same
{
	my ($what, $listed, $actual) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;

	@$actual or die "found no $what";
	is(join("\n", without($actual, $listed)), '', "$what: none is missing");
	is(join("\n", without($listed, $actual)), '', "$what: none is stale");
	return;
}

my @functions = members('pg_proc', 'proname');
my @types = members('pg_type', 'typname', q{typrelid = 0 AND typelem = 0});
my @calls = map { calls(@$_) } entries('Functions');

same(
	'functions, types and event triggers',
	[ terms('Types'), terms('Support objects'), map { s/\(.*//r } @calls ],
	[ @functions, @types, members('pg_event_trigger', 'evtname') ]);

# Every overload of a function that users call must be shown, with its names and defaults.
my $support = join ',', terms('Support objects');
my $call = q{format('%s(%s)', proname,
	(SELECT string_agg(concat(name, ' = ' || regexp_replace(pg_get_function_arg_default(oid, n::int), '::.*', '')),
	                   ', ' ORDER BY n)
	 FROM unnest(proargnames[:pronargs]) WITH ORDINALITY AS arguments (name, n)))};
same('calls', \@calls, [ members('pg_proc', $call, "proname <> ALL ('{$support}')") ]);

same('operators', [ map { (split)[1] } terms('Operators') ], [ members('pg_operator', 'oprname') ]);
same('operator classes', [ terms('Operator classes') ], [ members('pg_opclass', 'opcname') ]);
same('settings', [ terms('Settings') ],
	[ query(q{SELECT name || ' = ' || boot_val FROM pg_settings WHERE name LIKE 'bloomfilter.%'}) ]);

my @columns = query(q{SELECT attname FROM pg_attribute WHERE attrelid = 'bloom_filters'::regclass});
same('columns of bloom_filters', [ terms('`bloom_filters`') ], \@columns);
same('columns of the info functions', [ terms('Columns') ],
	[ @columns, members('pg_proc', 'unnest(proargnames[pronargs + 1:])', q{proname LIKE '%\_info'}) ]);

# No catalog lists an access method's options, so they come from its source.
my %folders = (bloomfilter => 'filter', bloomskip => 'skip');
for my $method (members('pg_am', 'amname'))
{
	my $source = join '', map { slurp_file($_) } glob "'$root/src/index/$folders{$method}/*.c'";

	same(
		"options of $method",
		[ map { s/ = .*//r } terms("`$method`") ],
		[ $source =~ /\badd_\w+_reloption\([^,]+,\s*"(\w+)"/g ]);
}

done_testing();
