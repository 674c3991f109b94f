# Unit and property tests of src/core. Each test_*.c is a program that prints TAP.
#
#   make check         the quick tests
#   make check-full    more rounds, and the whole accuracy grid: takes minutes
#
# BUILD is where the programs go, TOPICS="codec model" picks some, and SEED
# changes their random numbers. COPT adds compiler flags, and RUN is a command
# to run each program under, such as an emulator. Use one BUILD per set of flags.

here := $(dir $(firstword $(MAKEFILE_LIST)))
SRC ?= $(here)../../src
BUILD ?= $(here)../../build/unit
TOPICS ?= $(patsubst $(here)test_%.c,%,$(sort $(wildcard $(here)test_*.c)))
CFLAGS ?= -g -Wall -Wextra

# As in the extension, no fused multiply-add: it would change the pinned shapes.
flags = -O2 -ftree-vectorize $(CFLAGS) -ffp-contract=off $(COPT)
compile = $(CC) -I$(SRC) $(CPPFLAGS) $(flags) -MMD -MP -c -o $@ $<

core := $(patsubst $(SRC)/%.c,$(BUILD)/%.o,$(wildcard $(SRC)/core/*.c $(SRC)/core/*/*.c))
support := $(patsubst $(here)%.c,$(BUILD)/%.o,$(wildcard $(here)support/*.c))
programs := $(TOPICS:%=$(abspath $(BUILD))/test_%)

.PHONY: all check check-full
.SECONDARY:

all: $(programs)

check-full: arguments = --full
check check-full: $(programs)
	@status=0; \
	for program in $(programs); do \
		echo "# $${program##*/}"; \
		$(RUN) $$program $(arguments); code=$$?; \
		[ $$code -le 1 ] || echo "not ok - $${program##*/} ended with status $$code"; \
		[ $$code -eq 0 ] || status=1; \
	done; \
	exit $$status

$(programs): $(abspath $(BUILD))/%: $(BUILD)/%.o $(support) $(core)
	$(CC) $(flags) $(LDFLAGS) -o $@ $^ -lm

$(BUILD)/core/%.o: $(SRC)/core/%.c
	@mkdir -p $(@D)
	$(compile)

$(BUILD)/%.o: $(here)%.c
	@mkdir -p $(@D)
	$(compile)

-include $(core:.o=.d) $(support:.o=.d) $(TOPICS:%=$(BUILD)/test_%.d)
