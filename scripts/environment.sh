# Sourced from the project's root: puts the tests' Python and conda-forge's tools, where they can be had, in reach.

export PATH=$PWD/build/venv/bin:$PATH

conda=$(command -v micromamba || command -v mamba || command -v conda || true)

# Whether build/$1 has the packages that follow; they are installed if they can be.
has_conda_packages() {
  local prefix=$PWD/build/$1
  shift
  if [[ -n $conda && ! -d $prefix/conda-meta ]]; then
    "$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
  fi
  [[ -d $prefix/conda-meta ]]
}

if has_conda_packages conda rocm-device-libs spirv-tools=2026.4 glslang; then
  export ROCM_PATH=${ROCM_PATH:-$PWD/build/conda} SPIRV_TOOLS=${SPIRV_TOOLS:-$PWD/build/conda/bin}
fi
# Two drivers that run SPIR-V on the CPU, whose dependencies conflict. Debian has an older lavapipe, and no such PoCL.
if has_conda_packages lavapipe mesa-lavapipe; then
  export VK_ICD_FILENAMES=${VK_ICD_FILENAMES:-$(echo "$PWD"/build/lavapipe/share/vulkan/icd.d/lvp_icd.*.json)}
fi
if has_conda_packages validation vulkan-validation-layers; then
  export VULKAN_VALIDATION=${VULKAN_VALIDATION:-$PWD/build/validation}
fi
if has_conda_packages pocl 'pocl-cpu>=7'; then
  export OCL_ICD_VENDORS=${OCL_ICD_VENDORS:-$PWD/build/pocl/etc/OpenCL/vendors}
fi
