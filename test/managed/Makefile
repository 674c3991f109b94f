# A stand-in for an extension that manages tables. Run it by "scripts/test managed".
MODULES = manager
REGRESS = managed joins
REGRESS_OPTS = --load-extension=bloomfilter --encoding=UTF8 --no-locale

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
