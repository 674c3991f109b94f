# libFuzzer targets for the parsers in src/core, under ASan and UBSan.
#
#   make -j2                  builds a program for each fuzz_*.c in BUILD
#   SEEDS=dir fuzz_NAME dir   writes its seeds there, and fuzzes from them
#   fuzz_NAME file            runs one input again

here := $(dir $(firstword $(MAKEFILE_LIST)))
root := $(here)../..
BUILD ?= $(root)/build/fuzz
CLANG ?= clang

flags = -O1 -g -Wall -Wextra -ffp-contract=off -fsanitize=address,undefined \
	-fno-sanitize-recover=all $(COPT)

objects = $(patsubst $(root)/%.c,$(BUILD)/%.o,$(wildcard $(addprefix $(root)/,$(1))))
core := $(call objects,src/core/*.c src/core/*/*.c)
support := $(filter-out %/main.o,$(call objects,test/unit/support/*.c test/fuzz/support/*.c))
targets := $(call objects,test/fuzz/fuzz_*.c)
programs := $(addprefix $(BUILD)/,$(notdir $(targets:.o=)))

.PHONY: all
all: $(programs)

$(programs): $(BUILD)/%: $(BUILD)/test/fuzz/%.o $(support) $(core)
	$(CLANG) $(flags) -fsanitize=fuzzer -o $@ $^ -lm

# Only the core's branches guide the search.
$(core): flags += -fsanitize=fuzzer-no-link

$(BUILD)/%.o: $(root)/%.c
	@mkdir -p $(@D)
	$(CLANG) -I$(root)/src $(flags) -MMD -MP -c -o $@ $<

-include $(patsubst %.o,%.d,$(core) $(support) $(targets))
