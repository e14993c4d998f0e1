# conda-forge lacks some of our libraries, so this packs the wheel, which carries its own copies.
# Run `./dev prepare` first.
context:
  version: 0.3.0

package:
  name: adqlc
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    env:
      XDG_CACHE_HOME: ${{ env.get("XDG_CACHE_HOME", default=env.get("HOME") ~ "/.cache") }}
    content:
      - $PYTHON -m pip wheel --no-build-isolation --no-deps --wheel-dir built .
      - auditwheel repair --plat manylinux_2_36_x86_64 --wheel-dir repaired built/*.whl
      - $PYTHON -m pip install --no-deps repaired/*.whl
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - auditwheel
    - patchelf
  host:
    - python
    - pip
    - scikit-build-core
    - pybind11
  run:
    - __glibc >=2.36
    - python
    - astropy-base

tests:
  - script:
      - adqlc --version
      - python -c "import adqlc; assert adqlc.run('SELECT n + 1 FROM t', dict(t=dict(n=[1])))[0][0] == 2"

about:
  license: MIT
  license_file: LICENSE
  summary: Cross-match and query astronomical tables in ADQL, on files, databases and archives
