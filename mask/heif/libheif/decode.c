#include "decode.h"

#include <dlfcn.h>

// The part of libheif's ABI that is used here, as of its version 1.12.
struct heif_error {
	int code, subcode;
	const char *message;
};

enum { COLORSPACE_RGB = 1, CHANNEL_INTERLEAVED = 10, CHROMA_INTERLEAVED_RGBA = 11 };
enum { ERROR_PLUGIN_LOADING = 11, SUBERROR_UNSUPPORTED_CODEC = 3000 };

// LOAD declares a pointer to the library's function name, and returns from decode_image if it is missing.
#define LOAD(result, name, ...)                          \
	result (*name)(__VA_ARGS__) = dlsym(library, #name); \
	if (!name)                                           \
	return report_missing_library(out)

static enum decode_status report_missing_library(struct decoded_image *out) {
	out->error_message = dlerror();
	return NO_LIBRARY;
}

static enum decode_status report_error(struct heif_error error, struct decoded_image *out) {
	out->error_message = error.message;
	return error.code == ERROR_PLUGIN_LOADING || error.subcode == SUBERROR_UNSUPPORTED_CODEC ? NO_CODEC : BAD_FILE;
}

enum decode_status decode_image(const void *file, size_t length, bool decode_pixels, struct decoded_image *out) {
	void *library = dlopen("libheif.so.1", RTLD_NOW);
	if (!library)
		return report_missing_library(out);
	LOAD(void *, heif_context_alloc, void);
	LOAD(struct heif_error, heif_context_read_from_memory_without_copy, void *, const void *, size_t, const void *);
	LOAD(struct heif_error, heif_context_get_primary_image_handle, void *, void **);
	LOAD(int, heif_image_handle_get_width, const void *);
	LOAD(int, heif_image_handle_get_height, const void *);
	LOAD(int, heif_image_handle_is_premultiplied_alpha, const void *);
	LOAD(struct heif_error, heif_decode_image, const void *, void **, int, int, const void *);
	LOAD(int, heif_image_get_width, const void *, int);
	LOAD(int, heif_image_get_height, const void *, int);
	LOAD(const unsigned char *, heif_image_get_plane_readonly, const void *, int, int *);

	// From version 1.13 on, this loads the codecs that are plug-ins.
	struct heif_error (*heif_init)(void *) = dlsym(library, "heif_init");
	if (heif_init)
		heif_init(NULL);

	void *context = heif_context_alloc();
	struct heif_error error = heif_context_read_from_memory_without_copy(context, file, length, NULL);
	if (error.code)
		return report_error(error, out);
	void *handle;
	error = heif_context_get_primary_image_handle(context, &handle);
	if (error.code)
		return report_error(error, out);
	out->width = heif_image_handle_get_width(handle);
	out->height = heif_image_handle_get_height(handle);
	if (!decode_pixels)
		return DECODED;

	void *image;
	error = heif_decode_image(handle, &image, COLORSPACE_RGB, CHROMA_INTERLEAVED_RGBA, NULL);
	if (error.code)
		return report_error(error, out);
	out->width = heif_image_get_width(image, CHANNEL_INTERLEAVED);
	out->height = heif_image_get_height(image, CHANNEL_INTERLEAVED);
	out->pixels = heif_image_get_plane_readonly(image, CHANNEL_INTERLEAVED, &out->stride);
	out->premultiplied = heif_image_handle_is_premultiplied_alpha(handle);
	return DECODED;
}
