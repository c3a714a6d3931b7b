# shellcheck shell=bash
# Sourced after needs.sh by the scripts that run Godot.

# Sets GODOT and GODOT_TEMPLATE, the release export template. Unless GODOT is set already, both are unpacked under target/ from
# Debian sid, which alone has Godot 4. A private apt state is used, so nothing is installed.
need_godot() {
  need_graphics
  need libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglx-mesa0 xauth xvfb
  [ -z "${GODOT:-}" ] || return 0
  local directory
  directory=$(realpath -m "${CARGO_TARGET_DIR:-target}/godot")
  [ -e "$directory/unpacked" ] || unpack_godot "$directory" >&2
  export GODOT=$directory/root/usr/bin/godot
  export GODOT_TEMPLATE=$directory/root/usr/bin/godot-template-release
}

# Usage: unpack_godot DIRECTORY
unpack_godot() {
  need debian-archive-keyring patchelf
  local mirror options package program libraries=$1/root/usr/lib/x86_64-linux-gnu
  mkdir -p "$1"/{lists/partial,cache/archives/partial,none}
  : >"$1/status"
  mirror=$(awk '$1 == "URIs:" { print $2; exit }' /etc/apt/sources.list.d/debian.sources)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$1/sources.list"
  options=(-qq -o "Dir::Etc::sourcelist=$1/sources.list" -o "Dir::Etc::sourceparts=$1/none"
    -o "Dir::Etc::preferencesparts=$1/none" -o "Dir::State::lists=$1/lists" -o "Dir::State::status=$1/status"
    -o "Dir::State::extended_states=$1/extended_states" -o "Dir::Cache=$1/cache" -o Acquire::Languages=none
    -o APT::Install-Recommends=false -o APT::Sandbox::User=root)
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install -y --download-only godot godot-template-release
  for package in "$1"/cache/archives/*.deb; do dpkg-deb -x "$package" "$1/root"; done
  for program in "$1"/root/usr/bin/godot{,-template-release}; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
    patchelf --force-rpath --set-rpath "$libraries:$libraries/pulseaudio:/usr/lib/x86_64-linux-gnu" "$program"
  done
  patchelf --force-rpath --set-rpath "$libraries:$libraries/pulseaudio" "$(realpath "$libraries/libpulse.so.0")"
  rm -r "$1"/{cache,lists}
  touch "$1/unpacked"
}

# Makes Godot keep its settings and caches under the given directory, and not in the user's own.
isolate_godot() {
  mkdir -p "$1"/home/{cache,config,data}
  export XDG_CACHE_HOME=$1/home/cache XDG_CONFIG_HOME=$1/home/config XDG_DATA_HOME=$1/home/data
}

# Copies a project, and installs the add-on that scripts/build-godot has built. Usage: create_godot_project SOURCE COPY
create_godot_project() {
  cp -R "$1" "$2"
  cp -R "${CARGO_TARGET_DIR:-target}/godot-addon/addons" "$2"
  # A headless editor that discovers any extension can crash as it quits: Godot's issue 111048.
  mkdir -p "$2/.godot"
  echo res://addons/embra/embra.gdextension >"$2/.godot/extension_list.cfg"
}

# Exports the preset `Linux` of a project with the release template. Usage: export_godot_project PROJECT PROGRAM
export_godot_project() {
  sed -i "s|^custom_template/release=.*|custom_template/release=\"$GODOT_TEMPLATE\"|" "$1/export_presets.cfg"
  "$GODOT" --headless --path "$1" --export-release Linux "$2"
}
