# Publishes a tag to PyPI. It does nothing until the repository's variable PUBLISH_TO_PYPI is `true`:
# see "Releasing" in CONTRIBUTING.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    name: Build and try the wheel
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - name: Build with the locked tools, and refuse a tag that is not the version
        run: |
          python -m pip install --require-hashes --only-binary :all: -r requirements/core.txt -r requirements/build.txt
          python -m hatchling build --target wheel
          python -m pip install --no-index --no-deps dist/*.whl
          test "$(enforcer --version)" = "enforcer ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheel
          path: dist/
          if-no-files-found: error
      # After the upload, since this installs packages that no lock holds.
      - run: .ci/smoke

  # Only this job can publish, and it runs none of the project's code.
  publish:
    name: Publish
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: wheel
          path: dist/
      - uses: pypa/gh-action-pypi-publish@ba38be9e461d3875417946c167d0b5f3d385a247 # v1.14.1
