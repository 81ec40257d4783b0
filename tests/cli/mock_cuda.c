// Stands in for NVIDIA's driver, with one card that runs nothing, or with NVRTC defined for its compiler.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef NVRTC

int nvrtcVersion(int *major, int *minor) { return *major = NVRTC / 10, *minor = NVRTC % 10, 0; }
int nvrtcGetNumSupportedArchs(int *count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int *all) { return *all = ARCHITECTURE, 0; }
int nvrtcCreateProgram(void) { return 0; }
int nvrtcCompileProgram(void) { return 0; }
int nvrtcDestroyProgram(void) { return 0; }
int nvrtcGetCUBINSize(void *program, size_t *size) { return *size = 16, 0; }
int nvrtcGetCUBIN(void *program, char *code) { return sprintf(code, "\177ELF%d", NVRTC), 0; }

#else

// Values of CUresult and CUdevice_attribute.
enum { INVALID_IMAGE = 200, LAUNCH_FAILED = 719, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : -1; }

int cuDriverGetVersion(int *version) { return *version = setting("MOCK_DRIVER"), 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *device) { return *device = 0, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Mock"), 0; }
int cuDevicePrimaryCtxRetain(void **context) { return *context = "context", 0; }
int cuCtxGetCurrent(void **context) { return *context = NULL, 0; }
int cuCtxSynchronize(void) { return setting("MOCK_FAILED") > 0 ? LAUNCH_FAILED : 0; }
int cuStreamCreate(void **stream) { return *stream = "stream", 0; }
int cuMemGetInfo_v2(size_t *free, size_t *total) { return *free = *total = 1 << 30, 0; }
int cuModuleGetFunction(void **function) { return *function = "function", 0; }

int cuDeviceGetAttribute(int *value, int which) {
    int architecture = setting("MOCK_ARCHITECTURE");
    *value = which == CAPABILITY_MAJOR ? architecture / 10 : which == CAPABILITY_MINOR ? architecture % 10 : 1;
    return 0;
}

int cuModuleLoadData(void **module, const char *code) {
    *module = "module";
    return strncmp(code, "\177ELF", 4) || atoi(code + 4) == setting("MOCK_REFUSES") ? INVALID_IMAGE : 0;
}

#endif
