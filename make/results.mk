# The committed figures, and the tables and pages made from them.

FIGURES = $(sort $(wildcard results/*.json))
# Few kernels have ntt_bare, so a run of chosen ones asks for it in ARGS.
TRANSFORMS = --op=ntt --op=intt $(if $(filter --kernel% --scheme%,$(ARGS)),,--op=ntt_bare)
TUNED := --kernel='*/compact' --kernel='*/fast'
STANDARDS := --kernel='ml-*'

# What a core's file holds: one run of `bench` for each of these selections.
transforms = $(TRANSFORMS)
tuned_products = $(TUNED) --op=pointwise
matrix_products = $(STANDARDS) --op=dot --op=matvec
all_on_request = --kernel='*' --kernel='he-*' --op=ntt --op=intt --op=pointwise --op=polymul --prove-seconds=600
all_dots = $(TUNED) --op=dot
standards_only = $(STANDARDS) --op=ntt --op=intt --op=pointwise --op=dot
standard_products = --kernel='ml-*/compact' --kernel='ml-*/fast' --op=pointwise --op=dot
SELECTIONS := transforms tuned_products matrix_products
SELECTIONS_picorv32-im := transforms all_on_request matrix_products
SELECTIONS_spike-rv32i := $(SELECTIONS) all_dots
SELECTIONS_spike-rv32im := $(SELECTIONS_picorv32-im) all_dots
SELECTIONS_spike-rv64gc := $(SELECTIONS_spike-rv32im)
# These two would take hours over the rest.
SELECTIONS_serv := standards_only
SELECTIONS_boom := transforms standard_products
OWN_SIMULATOR = $(call path,--boom-sim,$(BOOM_SIM)) $(call path,--chipyard,$(CHIPYARD))

PAPER_CORES := picorv32-i picorv32-im
PAPER_KERNELS := kyber-r1/ref dilithium-r2/ref newhope-*/ref falcon-*/ref qtesla-*/ref

# The pages that may hold cog blocks. cog is among the development packages, which `make bench` does not install.
PAGES = README.md $(wildcard docs/*.md cores/accel/README.md)
COG_READY := $(READY:%=%-cog)

# Runs the command $(2) and, if all its jobs pass, updates results/$(1).json. The file's other figures stay.
into_results = mkdir -p build/results && fresh=$$(mktemp build/results/$(notdir $(1)).XXXXXX) && \
	$(NTTBENCH) $(2) --out=$$fresh >/dev/null && $(NTTBENCH) merge $$fresh --into=results/$(1).json && rm $$fresh

.PHONY: results compiler-results tables doc-figures report paper

# Every built-in core and accelerator, or only the cores in CORE. A stopped run resumes from the cache.
results: $(READY)
	cores=$(if $(filter file,$(origin CORE)),$$($(NTTBENCH) list cores | awk 'NR > 2 { print $$1 }'),$(call quote,$(CORE))) && \
	for core in $$cores; do $(MAKE) --no-print-directory measure-$$core || exit; done
	$(if $(filter file,$(origin CORE)),$(MAKE) --no-print-directory accel-results architecture-results compiler-results whole-results)
	$(MAKE) --no-print-directory tables

# With ARGS, only the transforms are measured, and whatever ARGS adds.
measure-%: $(READY)
	$(NTTBENCH) setup --core=$*
	$(foreach selection,$(if $(ARGS),transforms,$(or $(SELECTIONS_$*),$(SELECTIONS))),$(call into_results,$*,bench \
		--core=$* --prove $($(selection)) $(if $(filter boom,$*),$(OWN_SIMULATOR)) $(ARGS)) &&) true

ifeq ($(BOOM_SIM)$(CHIPYARD),)
measure-boom:
	echo "boom is not measured again, as neither CHIPYARD nor BOOM_SIM is given" >&2
endif

# A folder of its own keeps these out of the report, which would show each kernel at its best setting.
compiler-results: $(READY)
	$(NTTBENCH) setup --core=picorv32-im --compiler=clang
	$(call into_results,sweeps/compilers,bench --prove --core=picorv32-im --kernel=ml-kem/ref --kernel=ml-dsa/ref --op=ntt \
		--compiler=gcc --compiler=clang -O2 -O3 -Os)
	$(call into_results,sweeps/small-code,bench --prove --core=spike-rv32im --core=spike-rv64gc --kernel='*/ref' -Os \
		$(TRANSFORMS))

# From the committed figures alone.
tables: report doc-figures
	$(NTTBENCH) report $(FIGURES) --headline=picorv32-im --out=results/tables.md --out=results/speed-up.svg

# -c keeps a checksum of each block, so that cog refuses to replace one that was edited.
doc-figures: $(COG_READY)
	$(BIN)/cog -r -c --verbosity=1 -I tools -p 'import doc_figures as figures, doc_whole_figures as whole' $(PAGES)

$(COG_READY): $(READY)
	PYTHON=$(call quote,$(PYTHON)) sh tools/bootstrap.sh
	touch $@

report: $(READY)
	$(NTTBENCH) report $(FIGURES) --headline=picorv32-im $(call path,--out,$(or $(OUT),build/report.html))

# PicoRV32 is measured now. BOOM's cycles and the area come from results/.
paper: $(READY)
	$(NTTBENCH) setup $(call each,--core,$(PAPER_CORES))
	$(NTTBENCH) bench $(call each,--core,$(PAPER_CORES)) $(call each,--kernel,$(PAPER_KERNELS)) --op=ntt --op=ntt_bare \
		--out=build/paper.json $(ARGS) >/dev/null
	$(NTTBENCH) paper build/paper.json $(wildcard results/boom.json results/synthesis.json) $(call one,--format,$(FORMAT))
