#include <stdbool.h>
#include <stdint.h>

// A reader is a stream that keeps the first frame that it receives.
struct reader;
struct client;

struct frame {
	bool failed;
	const void *pixels; // NULL until the frame arrives; valid while the reader is open
	uint32_t width, height, stride;
};

// scope_pw_load returns false if the library is not installed.
bool scope_pw_load(void);

// These return NULL on failure.
struct client *scope_pw_connect(void);
struct reader *scope_pw_open_reader(struct client *client, uint32_t node);

// scope_pw_dispatch waits up to milliseconds for events, and handles them.
void scope_pw_dispatch(struct client *client, int milliseconds);
struct frame scope_pw_get_frame(struct reader *reader);
void scope_pw_close_reader(struct reader *reader);
void scope_pw_close(struct client *client);
