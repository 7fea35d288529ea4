# shellcheck shell=bash
# Sourced by the other tools, from the repository's root: installs what they need and do not find.

[[ -n $(command -v cargo) ]] || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH

missing=()

# need DEBIAN_PACKAGE COMMAND...: notes the package as missing unless the command succeeds.
need() {
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

has_r_package() {
  Rscript -e "quit(status = !nzchar(system.file(package = '$1')))"
}

has_loader() {
  [[ $(uname) != Linux || $(PATH=$PATH:/sbin ldconfig -p) == *libOpenCL.so.1* ]]
}

has_driver() {
  [[ $(uname) != Linux || -n ${OCL_ICD_VENDORS:-} ]] && return
  # A registration outlives a package that was removed but not purged.
  local registration library
  for registration in /etc/OpenCL/vendors/*.icd; do
    library=$(head -n 1 "$registration") || continue
    [[ -f $library || $(PATH=$PATH:/sbin ldconfig -p) == *"/${library%%.so*}.so"* ]] && return
  done
  return 1
}

need_to_run() {
  need r-base-core command -v Rscript
  need gcc command -v cc
  need libc6-dev cc -E -include stdlib.h -x c /dev/null
  need make command -v make
  need ocl-icd-libopencl1 has_loader
  need pocl-opencl-icd has_driver
}

install_missing() {
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Please install your system's counterparts of these Debian packages: ${missing[*]}" >&2
    exit 1
  fi
  echo "Installing with apt: ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
  missing=()
}
