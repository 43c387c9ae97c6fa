// The handles of the double's cuBLAS and cuSOLVER. Each belongs to the device that was current.
#include <cublasXt.h>

#include "doubles/cuda/internal.h"

static void *new_handle(void) {
    struct cublasContext *handle = new_object(sizeof(struct cusolverDnContext));
    handle->device = current_device();
    return handle;
}

static bool set_stream(struct cublasContext *handle, cudaStream_t stream) {
    handle->stream = stream;
    return !call_fails() &&
           require(device_of_stream(stream) == handle->device, "a stream of the handle's device");
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (call_fails())
        return CUBLAS_STATUS_ALLOC_FAILED;
    *handle = new_handle();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    free_object(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t streamId) {
    return set_stream(handle, streamId) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t *handle) {
    if (call_fails())
        return CUSOLVER_STATUS_ALLOC_FAILED;
    *handle = new_handle();
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
    free_object(handle);
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t streamId) {
    return set_stream(&handle->base, streamId) ? CUSOLVER_STATUS_SUCCESS
                                               : CUSOLVER_STATUS_NOT_INITIALIZED;
}

// ---- cuBLASXt, for the peers ----

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) {
    *handle = new_handle();
    return CUBLAS_STATUS_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's signature
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int nbDevices, int deviceId[]) {
    return handle && nbDevices == 1 && deviceId[0] < DOUBLE_DEVICES ? CUBLAS_STATUS_SUCCESS
                                                                    : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int blockDim) {
    return handle && blockDim > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
