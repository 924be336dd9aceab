# The committed figures, and the tables and pages made from them.

# The first file sets the order of the schemes, so those that have only some come last.
FIGURES = $(filter-out results/accel-%,$(sort $(wildcard results/*.json))) $(sort $(wildcard results/accel-*.json))
TRANSFORMS := --op=ntt --op=intt --op=ntt_bare
ON_REQUEST := --kernel='*' --kernel='he-*' --op=pointwise --op=polymul
WITH_ALL_ON_REQUEST := picorv32-im spike-rv32im spike-rv64gc
OWN_SIMULATOR = $(call path,--boom-sim,$(BOOM_SIM)) $(call path,--chipyard,$(CHIPYARD))

PAPER_CORES := picorv32-i picorv32-im
PAPER_KERNELS := kyber-r1/ref dilithium-r2/ref newhope-*/ref falcon-*/ref qtesla-*/ref
HEADLINE_CORES := picorv32-i picorv32-im vexriscv rocket
HEADLINE_KERNELS := ml-kem ml-dsa falcon-512

.PHONY: results tables report paper

# Every built-in core and accelerator, or only the cores in CORE. A stopped run resumes from the cache.
results: $(READY)
	cores=$(if $(filter file,$(origin CORE)),$$($(NTTBENCH) list cores | awk 'NR > 2 { print $$1 }'),$(call quote,$(CORE))) && \
	for core in $$cores; do $(MAKE) --no-print-directory measure-$$core || exit; done
	$(if $(filter file,$(origin CORE)),$(MAKE) --no-print-directory accel-results architecture-results)
	$(MAKE) --no-print-directory tables

measure-%: $(READY)
	$(NTTBENCH) setup --core=$*
	$(NTTBENCH) bench --core=$* $(TRANSFORMS) $(if $(filter $*,$(WITH_ALL_ON_REQUEST)),$(ON_REQUEST)) \
		$(if $(filter boom,$*),$(OWN_SIMULATOR)) --out=build/results/$*.json $(ARGS) >/dev/null
	mkdir -p results && mv build/results/$*.json results/

ifeq ($(BOOM_SIM)$(CHIPYARD),)
measure-boom:
	echo "boom is not measured again, as neither CHIPYARD nor BOOM_SIM is given" >&2
endif

# From the committed figures alone. The README takes the headline table between its two markers.
tables: report
	mkdir -p build
	$(NTTBENCH) report $(FIGURES) --headline=picorv32-im --out=results/README.md --out=results/speed-up.svg
	$(NTTBENCH) table $(wildcard $(HEADLINE_CORES:%=results/%.json)) $(call each,--kernel,$(HEADLINE_KERNELS)) \
		--op=ntt --format=md >build/headline.md
	awk 'NR == FNR { if (FNR > 1 && /^\*\*/) second = 1; if (!second) table = table $$0 "\n"; next } \
		/^<!-- \/headline -->/ { inside = 0 } !inside; /^<!-- headline -->/ { printf "%s", table; inside = 1 } \
		END { exit inside }' build/headline.md README.md >build/README.md
	cmp -s build/README.md README.md || cp build/README.md README.md

report: $(READY)
	$(NTTBENCH) report $(FIGURES) --headline=picorv32-im $(call path,--out,$(or $(OUT),build/report.html))

# PicoRV32 is measured now. BOOM's cycles and the area come from results/.
paper: $(READY)
	$(NTTBENCH) setup $(call each,--core,$(PAPER_CORES))
	$(NTTBENCH) bench $(call each,--core,$(PAPER_CORES)) $(call each,--kernel,$(PAPER_KERNELS)) --op=ntt --op=ntt_bare \
		--out=build/paper.json $(ARGS) >/dev/null
	$(NTTBENCH) paper build/paper.json $(wildcard results/boom.json results/synthesis.json) $(call one,--format,$(FORMAT))
