EXTENSION = bloomfilter
PG_CONFIG ?= pg_config

# Differs from the current directory in an out-of-tree build.
root := $(dir $(firstword $(MAKEFILE_LIST)))

EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(root)bloomfilter.control)

# These goals set the machine up, so they must work before PGXS is installed.
SELF_CONTAINED = demo test test-clients bench dist deb

ifneq ($(filter $(SELF_CONTAINED),$(MAKECMDGOALS)),)

.PHONY: $(SELF_CONTAINED)
$(SELF_CONTAINED):
	@$(root)scripts/$@

else

MODULE_big = bloomfilter
OBJS = $(patsubst $(root)%.c,%.o,$(sort $(wildcard $(addprefix $(root)src/,*.c */*.c */*/*.c))))
DATA = $(patsubst $(root)%,%,$(sort $(wildcard $(root)sql/extension/*.sql)))

REGRESS = $(basename $(notdir $(sort $(wildcard $(root)sql/*.sql))))
REGRESS_OPTS = --load-extension=bloomfilter --encoding=UTF8 --no-locale
# Where tests find sql/include: pg_regress says so itself only from PostgreSQL 15 on.
export REGRESS_SOURCE = $(abspath $(root))

ISOLATION = $(basename $(notdir $(sort $(wildcard $(root)test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=bloomfilter --encoding=UTF8 --no-locale --inputdir=$(root)test/isolation

TAP_TESTS = 1
PROVE_TESTS = test/tap/*.pl

PG_CPPFLAGS = -I$(root)src -DBLF_VERSION='"$(EXTVERSION)"'
# Fused multiply-add would size a filter differently from one CPU to the next.
PG_CFLAGS = -ffp-contract=off -ftree-vectorize -fno-semantic-interposition
SHLIB_LINK = -lm
EXTRA_CLEAN = $(OBJS:.o=.d)

# PostgreSQL's own dependency tracking would confuse files of one name in different folders.
override autodepend = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(PGXS),)
$(error $(PG_CONFIG) not found: install PostgreSQL's server headers, or set PG_CONFIG)
endif
include $(PGXS)

override PG_PROVE_FLAGS += -I test/tap
BITCODE_CFLAGS += -ffp-contract=off

# The core's assert() follows the server's Assert(), unless ASSERTIONS is set to yes or no.
# PGXS has no variable for --enable-cassert, and some servers' flags define NDEBUG already.
ASSERTIONS ?= $(shell grep -qs 'define USE_ASSERT_CHECKING' '$(includedir_server)/pg_config.h' && echo yes)
override CPPFLAGS += $(if $(filter yes,$(ASSERTIONS)),-UNDEBUG,-DNDEBUG)

# The compiler lists each object's headers, and bitcode is out of date whenever its object is.
$(OBJS): override CFLAGS += -MMD -MP
$(OBJS): $(root)Makefile $(root)bloomfilter.control | object-dirs
$(OBJS:.o=.bc): %.bc: %.o
-include $(wildcard $(OBJS:.o=.d))

.PHONY: object-dirs
object-dirs:
	@$(MKDIR_P) $(sort $(dir $(OBJS)))

endif
