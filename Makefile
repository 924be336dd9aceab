# The front door: thin targets over the nttbench command, which `make` installs into .venv/.
# A variable may hold several values (CORE="rocket vexriscv"), except those that are one path or name.

CORE ?= picorv32-im
PYTHON ?= python3
BIN := .venv/bin
NTTBENCH := $(BIN)/nttbench
READY := .venv/installed
DEV_READY := .venv/installed-dev

quote = '$(subst ','\'',$(1))'
each = $(foreach word,$(2),$(1)=$(call quote,$(word)))
one = $(if $(2),$(1)=$(call quote,$(2)))
path = $(call one,$(1),$(patsubst ~/%,$(HOME)/%,$(2)))

# One path, which may hold spaces and end in :VARIANT, or else several names.
is_path = $(shell p=$(call quote,$(1)); test -e "$$p" || test -e "$$(printf %s "$$p" | sed 's/:[^ :]*$$//')" && echo path)
named = $(if $(call is_path,$(2)),$(call one,$(1),$(2)),$(call each,$(1),$(2)))

CORES = $(call named,--core,$(CORE))
ACCELS = $(call named,--accel,$(ACCEL))
JOBS_ASKED = $(CORES) $(ACCELS) $(call each,--kernel,$(KERNEL)) $(call each,--op,$(OP)) $(call each,--opt,$(OPT)) \
	$(call each,--shape,$(SHAPE)) $(call named,--ntt,$(NTT)) \
	$(call each,--compiler,$(COMPILER)) $(call each,--wait-states,$(WAIT_STATES)) \
	$(call each,--fetch-wait-states,$(FETCH_WAIT_STATES)) $(call each,--memory-ports,$(MEMORY_PORTS)) \
	$(call each,--scheme,$(SCHEME)) $(call path,--source,$(SOURCE)) $(call each,--symbol,$(SYMBOL)) \
	$(call path,--board,$(BOARD)) $(call path,--port,$(PORT)) \
	$(if $(filter boom,$(CORE)),$(call path,--boom-sim,$(BOOM_SIM)) $(call path,--chipyard,$(CHIPYARD)))

.PHONY: all bench doctor test test-slow lint speed clean
.SILENT:

all: $(READY)
	echo "nttbench is $(NTTBENCH). Try: make bench CORE=picorv32-im"

$(READY): pyproject.toml uv.lock
	PYTHON=$(call quote,$(PYTHON)) sh tools/bootstrap.sh --no-dev
	touch $@

$(DEV_READY): $(READY)
	PYTHON=$(call quote,$(PYTHON)) sh tools/bootstrap.sh --all-extras --no-extra spike
	$(NTTBENCH) setup --all
	touch $@

bench: $(READY)
	$(NTTBENCH) setup $(CORES) $(ACCELS) $(call each,--compiler,$(COMPILER))
	$(NTTBENCH) bench $(JOBS_ASKED) $(call one,--messages,$(MESSAGES)) $(call path,--out,$(OUT)) $(ARGS)

include make/*.mk

doctor: $(READY)
	$(NTTBENCH) doctor

test: $(DEV_READY)
	$(BIN)/pytest -n auto -rfEs $(ARGS)

test-slow: $(DEV_READY)
	$(BIN)/pytest -n auto -rfEs --dist=worksteal -m slow $(ARGS)

lint: $(DEV_READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" sh tools/lint.sh

speed: $(DEV_READY)
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/generator.py
	$(BIN)/python benchmarks/proofs.py
	$(BIN)/python benchmarks/simulators.py
	$(BIN)/python benchmarks/watching.py picorv32-im falcon-1024/ref

clean:
	rm -rf build
