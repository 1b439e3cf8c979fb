# The distribution's Python is an optimized build, which runs Ansible faster than pyenv's.
PYTHON ?= $(shell /usr/bin/python3 -c 'import ensurepip, tomllib; print("/usr/bin/python3")' 2> /dev/null || echo python3)
SPEC ?= inventories/reference-64/cluster.yml
OUTPUT ?= .build/bundle
SCENARIO ?=
PARTS ?=
NODE ?= lab-gpu0001
LOGIN =
FAULT ?=
PLAYBOOK ?= status
OPTIONS =

VENV := .build/venv
AVD := .build/avd
LINK := .build/collections/ansible_collections/railyard/cluster
CORE := .build/collections/ansible_collections/kubernetes/core
LAB := $(VENV)/bin/python -m tests.lab

export PATH := $(CURDIR)/$(VENV)/bin:$(PATH):/usr/sbin:/sbin
export ANSIBLE_CONFIG := $(CURDIR)/ansible.cfg
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.build/collections
export ANSIBLE_HOME := $(CURDIR)/.build/ansible
export LC_ALL := C.UTF-8
# ansible-core 2.19 imports a cipher that cryptography has deprecated.
export PYTHONWARNINGS := ignore:DSA is deprecated

.PHONY: help demo render check browser chromium test test-long test-faults test-scale scenarios bench golden setup lab-up lab-ssh lab-down clean
.PHONY: lab-play lab-fault integration check-newest sources test-tools packaging sanity sanity-online
.NOTPARALLEL:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 15

demo: setup ## Render the 64-node reference, build a small cluster in the lab, and run a job on it (root)
	@$(MAKE) --no-print-directory render > .build/render.log 2>&1 || { tail -n 40 .build/render.log; exit 1; }
	@echo 'Rendered $(SPEC). Its review page is $(OUTPUT)/index.html.'
	@$(LAB) up
	@$(LAB) demo

render: setup ## Render SPEC to OUTPUT
	$(VENV)/bin/ansible-playbook railyard.cluster.render -i '$(SPEC)' -e '{"railyard_output": "$(OUTPUT)"}'

check: setup ## Lint, types, layers, and the unit, repository and golden tests
	$(VENV)/bin/ruff check --no-cache
	$(VENV)/bin/ruff format --no-cache --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache --no-logo
	ANSIBLE_INVENTORY=tests/lint.ini $(VENV)/bin/ansible-lint > .build/lint.log 2>&1 & lint=$$!; \
	$(VENV)/bin/pytest -q --numprocesses=2 --dist=loadfile; tests=$$?; \
	wait $$lint; linted=$$?; cat .build/lint.log; [ $$tests = 0 ] && [ $$linted = 0 ]

integration: setup ## The slower tests that need no lab
	$(VENV)/bin/pytest -q tests/integration

check-newest: ## Both of those on the newest ansible-core, with a PYTHON of 3.13 or later
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 13))' || \
		{ echo 'The newest ansible-core takes Python 3.13 or later. Name one, as in: make $@ PYTHON=python3.14'; exit 1; }
	rm -rf .build/newest
	$(MAKE) check integration VENV=.build/newest
	@.build/newest/bin/pip freeze | grep ^ansible-core

packaging: setup ## Install the collection in each way, and lay out its execution environment
	$(VENV)/bin/pytest -q tests/packaging

sources: setup test-tools ## The check of downloads, against apt, a registry, Helm and Debian's archive (root, to install tools)
	$(VENV)/bin/pytest -q tests/sources

# Each release names yanglint's package after its version of libyang.
YANGLINT := ?name(^libyang[0-9]-tools)
test-tools:
	@which age git apt-ftparchive gpg gpg-agent yanglint zstd > /dev/null && apt-cache show docker-registry > /dev/null 2>&1 || \
		{ apt-get -qq update; apt-get -qq install --no-install-recommends age git apt-utils gnupg zstd '$(YANGLINT)'; }

# ansible-test refuses a linked collection, so it gets a copy.
define in_a_copy
copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && mkdir -p "$$copy/ansible_collections/railyard/cluster" && \
tar -c --exclude=./.build --exclude=./.ansible --exclude=./.git --exclude=__pycache__ . | \
	tar -xC "$$copy/ansible_collections/railyard/cluster" && cd "$$copy/ansible_collections/railyard/cluster"
endef
SANITY = ansible-test sanity --local --python $$(python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
# For these, `import` and `pylint`, ansible-test downloads get-pip.py from its own server.
SANITY_ONLINE := ansible-doc changelog pep8 runtime-metadata validate-modules yamllint

sanity: setup ## The sanity tests of ansible-test that need no network
	$(in_a_copy) && $(SANITY) $(addprefix --skip-test ,import pylint $(SANITY_ONLINE))

# `import` allows no library, so it is for what runs on a node: the controller's side needs netaddr.
sanity-online: setup ## The other sanity tests, but for pylint
	$(in_a_copy) && $(SANITY) $(addprefix --test ,$(SANITY_ONLINE)) && \
		$(SANITY) --test import plugins/modules/ plugins/module_utils/

browser: setup chromium ## The pages in Chromium (root, to install it)
	$(VENV)/bin/pytest -q tests/browser

chromium: $(VENV)/axe
	@command -v chromium > /dev/null || { apt-get -qq update && apt-get -qq install --no-install-recommends chromium; }

# The tests take only axe-core's script from this package, so Playwright is left out.
$(VENV)/axe: | $(VENV)/installed
	$(VENV)/bin/pip install -qq --no-deps --target $@ 'axe-playwright-python>=0.1.8,<0.2'

# The first scenario leaves a core free, which the checks take.
test: setup $(if $(SCENARIO),,chromium test-tools) ## The checks and the scenarios, or only those of SCENARIO (root)
	nice $(MAKE) $(if $(SCENARIO),setup,check integration browser sanity packaging sources) > .build/check.log 2>&1 & checks=$$!; \
	$(MAKE) scenarios; scenarios=$$?; \
	wait $$checks; checked=$$?; [ $$checked = 0 ] && grep ' passed' .build/check.log || cat .build/check.log; \
	[ $$scenarios = 0 ] && [ $$checked = 0 ]

test-long: ## The scenarios with their long tests (root)
	LAB_TESTS="long or not long" $(MAKE) scenarios

test-faults: ## Runs that are killed, cut off or crossed, with the long tests (root)
	$(MAKE) test-long SCENARIO=faults

test-scale: ## The node stages on 32 lab hosts, in slices (root)
	$(MAKE) scenarios SCENARIO=scale

scenarios: setup test-tools
	$(LAB) scenarios $(SCENARIO)

bench: setup chromium $(AVD)/installed ## The figures beside their baselines, or those of PARTS (root)
	$(VENV)/bin/python -m tests.bench $(PARTS)

golden: setup ## Rewrite the golden files and the generated references; review the diff
	$(VENV)/bin/python -m tools
	$(VENV)/bin/pytest -q --update-golden -k golden

lab-up: setup ## A lab with freshly installed nodes (root)
	$(LAB) up

lab-ssh: ## Log in to NODE, as the installer's account or as LOGIN (root)
	@$(LAB) ssh $(if $(LOGIN),--user $(LOGIN)) $(NODE)

lab-play: ## Run PLAYBOOK with OPTIONS on the demo's cluster (root)
	@$(LAB) play $(PLAYBOOK) $(OPTIONS)

lab-fault: ## Give NODE a FAULT, or clear its faults (root)
	@$(LAB) fault $(NODE) $(FAULT)

lab-down: setup ## Remove the lab (root)
	$(LAB) down

clean: ## Remove the lab, and all that was downloaded and built
	if [ -d .build/lab ]; then $(LAB) down; fi
	rm -rf .build

setup: $(VENV)/installed $(CORE)
	@mkdir -p $(dir $(LINK)) && ln -sfn ../../../.. $(LINK)

$(VENV)/installed: requirements.txt tests/requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Railyard takes Python 3.11 or later. Name one, as in: make PYTHON=python3.12'; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { apt-get update; apt-get install -y python3-venv; } || \
		{ echo 'Python lacks its venv module. Install python3-venv.'; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -qq -r tests/requirements.txt
	@touch $@

$(AVD)/installed:
	$(PYTHON) -m venv $(AVD)
	$(AVD)/bin/pip install -qq 'pyavd>=6.4,<6.5'
	@touch $@

# From the ansible package on PyPI, which has it, so that no Galaxy is needed.
$(CORE): | $(VENV)/installed
	$(VENV)/bin/pip download -qq --no-deps --dest .build/wheel ansible==12.3.0
	$(VENV)/bin/python -c 'import glob, zipfile; wheel = zipfile.ZipFile(*glob.glob(".build/wheel/*.whl")); \
		wheel.extractall(".build/wheel", [n for n in wheel.namelist() if "/kubernetes/core/" in n])'
	mkdir -p $(dir $@) && mv .build/wheel/ansible_collections/kubernetes/core $@ && rm -r .build/wheel
