# conda env create -f environment.yml && conda activate shape-space
name: shape-space
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - filelock>=3.16
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - matplotlib>=3.10
  - nbconvert>=7.16.5
  - nbformat>=5.10
  - numba>=0.62
  - numpy>=2.2
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=11
  - pydantic>=2.9
  - rich>=13.9
  - scikit-image>=0.25
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn>=0.13.2
  - typer>=0.15.4
  - webencodings>=0.5.1
  - h5py>=3.11
  - pymatreader>=1.1
  - rdata>=1.0
  - pip
  - pip:
      - textalloc>=1.2  # not on conda-forge
      - --editable .
