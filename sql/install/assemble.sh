#!/bin/sh
# Writes the extension's install script to standard output.
#
# The filter types share their declarations as they share their code: a part
# is repeated for each type that it applies to, with @X@ as the type's name.
set -eu
cd "$(dirname "$0")"

for_types() {
	part=$1
	shift
	for type; do
		sed "s/@X@/$type/g" "$part"
	done
}

# The declarations of an aggregate differ only in what follows the key.
aggregate() {
	type=$1 name=$2 request=$3 comment=$4
	parts=aggregate.sql
	moving=
	if [ "$type" = cbf ]; then
		parts="aggregate_moving.sql $parts"
		moving=", MSTYPE = internal, MSFUNC = cbf_agg_moving_step, MINVFUNC = cbf_agg_inverse"
		moving="$moving, MFINALFUNC = cbf_agg_final"
	fi
	for part in $parts; do
		sed -e "s/@NAME@/$name/g" -e "s/@REQUEST@/$request/g" -e "s/@COMMENT@/$comment/" \
			-e "s/@MOVING@/$moving/" -e "s/@X@/$type/g" "$part"
	done
}

cat common.sql
for_types type.sql cbf bf cf
for_types keys.sql cbf bf cf
for_types removal.sql cbf cf
for_types algebra.sql cbf bf cf
for_types comparison.sql cbf bf cf
for_types bloom.sql cbf bf
cat cbf.sql bf.sql cf.sql exchange.sql stored.sql index.sql

for type in cbf bf cf; do
	aggregate "$type" agg '' 'a filter of the keys, sized to fit them'
	aggregate "$type" agg ', capacity float8' 'a filter of the keys, of this capacity'
	aggregate "$type" agg ', capacity float8, error_rate float8' \
		'a filter of the keys, of this capacity and error rate'
	aggregate "$type" agg_like ', shape @X@' 'a filter of the keys, shaped like an empty filter'
done
