TSX := node_modules/.bin/tsx
INSTALLED := node_modules/.installed

.PHONY: build demo test test-fast testacc sweep lint typecheck soak soak-ssh bench docs release

build: $(INSTALLED)
	$(TSX) scripts/build.ts

demo: build
	$(TSX) scripts/demo.ts

test: build
	node_modules/.bin/vitest run

test-fast: $(INSTALLED)
	FAST=1 node_modules/.bin/vitest run

# Both need TF_ACC=1 and FROSTMOLN_API_ENDPOINT. SERVICES=dns,network picks the services to test.
# The tsx command is not used, because it kills a script that is slow to answer Ctrl-C.
testacc sweep: build
	@node --import tsx scripts/testacc/main.ts $@

lint: $(INSTALLED)
	node_modules/.bin/biome ci --error-on-warnings .
	$(TSX) scripts/check-imports.ts

typecheck: build
	node_modules/.bin/tsc

# SEED=N picks another sequence. FAULTS=N sets the length of the first soak, and ROUNDS=N that of the second.
soak: build
	$(MAKE) -j2 soak-half-1 soak-half-2
	SOAK=1 node_modules/.bin/vitest run test/acceptance/model

soak-half-%:
	SOAK=1 HALF=$* node_modules/.bin/vitest run test/soak

# Files and commands, against real sshd. SEED and FAULTS work as above. TMPFS=1, which needs root, fills real disks.
soak-ssh: build
	SOAK=1 node_modules/.bin/vitest run test/ssh/soak

# BASELINE=/path/to/another/terraform-provider-frostmoln runs the API rows with that build too. ONLY=regex picks rows.
bench: build
	$(TSX) test/bench/main.ts

docs: build
	$(TSX) scripts/docs/generate.ts

# GPG_KEY=ID signs it, PLATFORMS="linux_amd64 darwin_arm64" picks platforms, and NODEJS_ORG_MIRROR=URL is where Node comes from.
release: build
	$(TSX) scripts/release.ts

# No package needs its install script, so no compiler is needed either.
$(INSTALLED): package-lock.json
	npm ci --ignore-scripts --include=dev --no-audit --no-fund
	touch $@
