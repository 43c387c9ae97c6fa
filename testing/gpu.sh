# The drivers on GPUs: on the double of CUDA, and on the real libraries as far as they go without one.

test_the_gpu_check_passes_on_the_double() {
    mkdir -p bin
    cp "$build"/bin/tilelib-{test,time} bin
    LD_LIBRARY_PATH=$build/test/double CUDA_PEERS=$build/test/double/peers.so OPENBLAS_NUM_THREADS=1 \
        "$checkout/timing/gpu-check" . 0+1 128 >table
    [ "$(grep -c '| ok |$' table)" = 11 ]
}

test_the_real_back_end_loads_and_names_a_missing_device() {
    exits 2 'no NVIDIA driver .* or no device' tilelib-test dpotrf --device 999
    exits 2 'give one --device' tilelib-test dpotrf --memory pinned
    exits 2 'is not like 0 or 0\+1' tilelib-test dpotrf --device first
    mkdir -p bin
    cp "$build/bin/tilelib-test" bin
    exits 2 'libtilelib_cuda cannot be loaded' "$PWD/bin/tilelib-test" dpotrf --device 0
}

test_cuda_is_loaded_only_for_a_device() {
    LD_DEBUG=files tilelib-test dpotrf --n 50 2>loaded
    grep -q libc.so loaded
    [ -z "$(grep -E 'libcu|_cuda' loaded)" ]
    [ -z "$(ldd "$build"/lib/libtilelib{,_lapack}.so | grep -E 'libcu(dart|blas)')" ]
}

test_a_trace_has_the_streams() {
    mkdir -p bin
    cp "$build/bin/tilelib-time" bin
    LD_LIBRARY_PATH=$build/test/double bin/tilelib-time dpotrf --n 60 --nb 20 --device 0+1 --rounds 1 --trace gpu.json
    grep -q '"GPU 1 upload"' gpu.json
    [ "$(grep -c '"name":"potrf"' gpu.json)" = 3 ]
}
