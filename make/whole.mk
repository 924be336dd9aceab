# The committed figures of whole ML-KEM and ML-DSA, and of Keccak (docs/whole-schemes.md).

EVERY_SET := --kernel='ml-kem-*' --kernel='ml-dsa-*'
USUAL_SETS := --kernel=ml-kem-768 --kernel=ml-dsa-44
TUNED_SETS := $(USUAL_SETS:%=%/fast)
SPIKES := spike-rv32i spike-rv32im spike-rv64gc
SWAPS := ref fast modmul parametric:pe=8
EVERY_CORE = $(shell $(NTTBENCH) list cores | awk 'NR > 2 && $$1 != "boom" { print $$1 }')

whole = $(call into_results,whole-schemes,bench $(1) $(ARGS))

.PHONY: whole-results

# Follow it with `make tables`. BOOM is measured only if CHIPYARD or BOOM_SIM is given.
whole-results: $(READY)
	$(NTTBENCH) setup $(EVERY_CORE:%=--core=%)
	$(call whole,$(EVERY_CORE:%=--core=%) --kernel=keccak $(if $(BOOM_SIM)$(CHIPYARD),--core=boom $(OWN_SIMULATOR)))
	$(call whole,--core=picorv32-im $(SPIKES:%=--core=%) $(EVERY_SET))
	$(call whole,--core=picorv32-im $(USUAL_SETS) $(SWAPS:%=--ntt=%))
	$(call whole,$(EVERY_CORE:%=--core=%) $(TUNED_SETS))
	$(call whole,--core=picorv32-i $(TUNED_SETS) --ntt=fast)
