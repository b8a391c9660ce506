#!/usr/bin/env bash
# Builds for this machine's GPU from what is installed, with no network, then tests and times it.
# A failed stage does not stop the later ones, and the time limits add up to under ten minutes.
set -u
cd "$(dirname "$0")/../.."
python=${PYTHON:-python3}
build=$PWD/build/gpu-check
logs=${LOGS:-$build}
mkdir -p "$build" "$logs"
summary=$build/summary
: >"$summary"

# stage NAME SECONDS COMMAND...
stage() {
  local name=$1 limit=$2 start=$SECONDS result=passed
  shift 2
  timeout --kill-after=5 "$limit" "$@" >"$logs/$name.log" 2>&1 || result="FAILED with status $?"
  printf '%-10s %4d s  %s\n' "$name" $((SECONDS - start)) "$result" | tee -a "$summary"
  [ "$result" = passed ] || { tail -n 25 "$logs/$name.log" && false; }
}

if [ -z "${CUDAARCHS:-}" ]; then
  CUDAARCHS=$("$python" -c 'import torch; print("%d%d" % torch.cuda.get_device_capability())' \
    2>/dev/null) || { echo "gpu-check needs a GPU that $python's torch can use." >&2 && exit 2; }
fi

command -v ninja >/dev/null && export CMAKE_GENERATOR=Ninja
# The package is put together under build/, and no environment is changed.
rm -rf "$build/site" "$build/run"
mkdir "$build/site"
cp -R python/stgs_lab "$build/site/"
rm -f "$build"/site/stgs_lab/*.so
export python build CUDAARCHS PYTHONPATH=$build/site${PYTHONPATH:+:$PYTHONPATH} PYTHONUNBUFFERED=1
stage build "${BUILD_SECONDS:-120}" bash -ec '
  cmake -S . -B "$build/cmake" -DCMAKE_BUILD_TYPE=Release -DSTGS_CUDA=ON \
    -DCMAKE_CUDA_ARCHITECTURES="$CUDAARCHS" -DCMAKE_CUDA_FLAGS=-lineinfo \
    -DPython_EXECUTABLE="$("$python" -c "import sys; print(sys.executable)")" \
    -Dpybind11_DIR="$("$python" -m pybind11 --cmakedir)"
  cmake --build "$build/cmake" --parallel "$(nproc)"
  cmake --install "$build/cmake" --prefix "$build/site"
  "$python" -m stgs_lab info' || exit 1
tail -n 7 "$logs/build.log"

# Another torch may warn where ours does not, and unrelated plugins have no business here.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
pytest=("$python" -m pytest -q --tb=short -p no:cacheprovider -W default)

# These share the GPU. The benchmark, after them, has it alone.
export OMP_NUM_THREADS=2
stage tests 220 "${pytest[@]}" -m gpu tests/gumbel &
stage train 220 "$python" -m stgs_lab train --device cuda --seed 0 --preset quick \
  --samples 8000 --out "$build/run" &
for tool in memcheck racecheck synccheck initcheck; do
  # Without torch's cache, a tensor ends where its allocation does.
  stage "$tool" 220 env PYTORCH_NO_CUDA_MEMORY_CACHING=1 \
    compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no \
    --launch-timeout 200 \
    "${pytest[@]}" tests/gumbel/test_cuda_kernels.py::test_each_plan_on_a_gpu &
done
wait
stage bench 220 "${pytest[@]}" -p pytest_benchmark.plugin --benchmark-quiet --tb=line \
  bench/test_gumbel_gpu.py

echo
grep -E '^test_.*: (times|share|micro)' "$logs/bench.log"
cat "$summary"
echo "Logs are in $logs."
! grep -q FAILED "$summary"
