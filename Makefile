TSX := node_modules/.bin/tsx
INSTALLED := node_modules/.installed

.PHONY: build demo test lint typecheck soak bench docs release

build: $(INSTALLED)
	$(TSX) scripts/build.ts

demo: build
	$(TSX) scripts/demo.ts

test: build
	node_modules/.bin/vitest run

lint: $(INSTALLED)
	node_modules/.bin/biome ci --error-on-warnings .

typecheck: build
	node_modules/.bin/tsc

# No package needs its install script, so no compiler is needed either.
$(INSTALLED): package-lock.json
	npm ci --ignore-scripts --include=dev --no-audit --no-fund
	touch $@
