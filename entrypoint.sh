#!/bin/sh
export DETECTOR_REQUIRE_MOUNTS=1
case "${1:-}" in
  -h | --help | --version) ;;
  "" | -*) set -- predict "${inputDataset:-/input}" "${outputDir:-/output}" "$@" ;;
esac
exec detector "$@"
