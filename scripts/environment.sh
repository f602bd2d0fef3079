# Sourced from the project's root: puts the tests' Python and conda-forge's tools, where they can be had, in reach.

export PATH=$PWD/build/venv/bin:$PATH

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ -n $conda && ! -d build/conda/conda-meta ]]; then
  "$conda" create --yes --quiet --prefix "$PWD/build/conda" --channel conda-forge rocm-device-libs spirv-tools
fi
if [[ -d build/conda/conda-meta ]]; then
  export ROCM_PATH=${ROCM_PATH:-$PWD/build/conda} SPIRV_TOOLS=${SPIRV_TOOLS:-$PWD/build/conda/bin}
fi
