#include <stdbool.h>
#include <stddef.h>

enum decode_status { DECODED, NO_LIBRARY, NO_CODEC, BAD_FILE };

struct decoded_image {
	int width, height, stride;
	const unsigned char *pixels; // RGBA
	bool premultiplied;
	const char *error_message; // for any outcome but DECODED
};

enum decode_status decode_image(const void *file, size_t length, bool decode_pixels, struct decoded_image *out);
