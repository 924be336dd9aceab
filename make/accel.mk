# The committed figures of the accelerators (docs/accelerators.md).

TABLE_3_SCHEMES := kyber-r1 dilithium-r2 falcon-512 falcon-1024 qtesla-p1 qtesla-p3 he-4096
OTHER_SCHEMES := newhope-512 newhope-1024 ml-kem ml-dsa
units = $(1:%=--accel=parametric:pe=%)
drivers = $(1:%=--kernel=%/accel)

# $(1) is the file's name, and $(2) the command that writes it.
figures = $(NTTBENCH) $(2) --out=build/results/accel-$(1).json >/dev/null && mv build/results/accel-$(1).json results/

.PHONY: accel-results accel-area

# Follow either with `make tables`.
accel-results: $(READY)
	$(NTTBENCH) setup --core=picorv32-im
	$(call figures,modmul,bench --core=picorv32-i --accel=modmul $(call drivers,'*') $(ARGS))
	$(call figures,table-3,bench --core=picorv32-im $(call units,1 8 32) $(call drivers,$(TABLE_3_SCHEMES)) \
		--edges=basic $(ARGS))
	$(call figures,figure-1,bench --core=picorv32-im $(call units,2 4 16) $(call drivers,falcon-512) $(ARGS))
	$(call figures,schemes,bench --core=picorv32-im $(call units,8) $(call drivers,$(OTHER_SCHEMES)) $(ARGS))

accel-area: $(READY)
	$(NTTBENCH) setup --core=picorv32-im --for synth
	$(call figures,area-modmul,synth --core=picorv32-i --accel=modmul --scheme=falcon-512 --family=xc7 --family=ecp5)
	$(call figures,area-with-core,synth --core=picorv32-im $(call units,1 2 4 8 16 32) --scheme=falcon-512 --family=xc7)
	$(call figures,area-ecp5,synth $(call units,8) --scheme=falcon-512 --family=ecp5)
