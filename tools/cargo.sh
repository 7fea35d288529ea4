#!/bin/sh
# Usage: cargo.sh check | cargo.sh build ARCHIVE [TARGET_TRIPLE]
# Finds a cargo that is new enough. `build` then compiles the bindings into the static library ARCHIVE.
#
#   GPUAPPLY_CARGO_TARGET   cargo's target folder, which is then kept (default: a temporary one)
#   GPUAPPLY_CARGO_PROFILE  cargo's profile (default: release)
set -eu
package=$(cd "$(dirname "$0")/.." && pwd)
needed=$(sed -n 's/.*rustc >= \([0-9.]*\).*/\1/p' "$package/DESCRIPTION")

give_up() {
  cat >&2 <<MESSAGE
------------------------------------------------------------------------
gpuapply needs Rust $needed or newer, but $1.

  With rustup:    rustup update stable
  Linux, macOS:   curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh
  Windows:        winget install Rustlang.Rustup
                  rustup target add x86_64-pc-windows-gnu

If Rust is in an unusual place, set CARGO to the full path of cargo.
------------------------------------------------------------------------
MESSAGE
  exit 1
}

# Under sudo, the toolchain is usually in the home folder of the user who ran it.
sudo_home=
if [ -n "${SUDO_USER:-}" ]; then
  sudo_home=$(getent passwd "$SUDO_USER" 2>/dev/null | cut -d: -f6)
  sudo_home=${sudo_home:-/Users/$SUDO_USER}
fi

# Prints cargo's version. rustup's stand-in for cargo has to be told where another user's toolchains are.
version_of() {
  (use "$1" && "$1" --version 2>/dev/null) | sed -n 's/^cargo \([0-9]*\.[0-9]*\).*/\1/p'
}

use() {
  PATH=$(dirname "$1"):$PATH
  if [ -z "${RUSTUP_HOME:-}" ] && [ "$1" = "$sudo_home/.cargo/bin/cargo" ]; then
    export RUSTUP_HOME="$sudo_home/.rustup"
  fi
}

cargo=
problem="cargo was not found"
for candidate in "${CARGO:-}" "$(command -v cargo || true)" "${CARGO_HOME:-}/bin/cargo" "${HOME:-}/.cargo/bin/cargo" \
  "${USERPROFILE:-}/.cargo/bin/cargo" "$sudo_home/.cargo/bin/cargo" /usr/local/cargo/bin/cargo \
  /opt/homebrew/bin/cargo /usr/local/bin/cargo; do
  [ -x "$candidate" ] || continue
  version=$(version_of "$candidate")
  [ -n "$version" ] || continue
  if [ "$(printf '%s\n' "$needed" "$version" | sort -t. -k1,1n -k2,2n | head -n 1)" = "$needed" ]; then
    cargo=$candidate
    break
  fi
  problem="$candidate is version $version"
done
[ -n "$cargo" ] || give_up "$problem"
use "$cargo"

if [ "$1" = check ]; then
  echo "using $("$cargo" --version) at $cargo"
  echo "using $(rustc --version)"
  exit
fi

archive=$2
triple=${3:-}
profile=${GPUAPPLY_CARGO_PROFILE:-release}
if [ -n "${GPUAPPLY_CARGO_TARGET:-}" ]; then
  target=$GPUAPPLY_CARGO_TARGET
  # R sets this and a shell does not, and extendr is rebuilt whenever it changes.
  unset R_INCLUDE_DIR
  # It then asks the first R on the path, which must be the one that is installing.
  PATH=${R_HOME:+$R_HOME/bin:}$PATH
else
  target=$package/src/target
  trap 'rm -rf "$target"' EXIT
  export CARGO_BUILD_JOBS="${CARGO_BUILD_JOBS:-2}"
fi

# A checkout has the workspace at its top. tools/release moves it under src, and adds the crates that it needs.
workspace=$package
[ -f "$workspace/Cargo.toml" ] || workspace=$package/src
if [ -f "$package/src/vendor.tar.xz" ]; then
  # With a home of its own, cargo writes nothing in the user's.
  mkdir -p "$target/home"
  (cd "$target/home" && tar -xJf -) <"$package/src/vendor.tar.xz"
  CARGO_HOME=$(cd "$target/home" && { pwd -W 2>/dev/null || pwd; })
  export CARGO_HOME CARGO_NET_OFFLINE=true
  printf '[source.crates-io]\nreplace-with = "vendor"\n[source.vendor]\ndirectory = "home/vendor"\n' \
    >"$target/home/vendor.toml"
  set -- --config "$CARGO_HOME/vendor.toml"
else
  set --
fi

"$cargo" build "$@" --manifest-path "$workspace/Cargo.toml" --package gpuapply-bindings --profile "$profile" \
  --target-dir "$target" ${triple:+--target "$triple"}
[ "$profile" != dev ] || profile=debug
cp "$target/$triple/$profile/libgpuapply_bindings.a" "$archive"
