#include "client.h"

#include <dlfcn.h>
#include <pipewire/pipewire.h>
#include <spa/param/video/format-utils.h>
#include <stdlib.h>

#define FUNCTIONS(each) \
	each(init) each(properties_new) each(loop_new) each(loop_destroy) \
	each(context_new) each(context_connect) each(context_destroy) \
	each(stream_new) each(stream_add_listener) each(stream_connect) each(stream_update_params) \
	each(stream_dequeue_buffer) each(stream_queue_buffer) each(stream_destroy)

// pw.init is the library's pw_init, and so on.
#define DECLARE(name) __typeof__(pw_##name) *name;
static struct { FUNCTIONS(DECLARE) } pw;

struct client {
	struct pw_loop *loop;
	struct pw_context *context;
	struct pw_core *core;
};

struct reader {
	struct pw_stream *stream;
	struct spa_hook listener;
	struct frame frame;
};

bool scope_pw_load(void) {
	void *library = dlopen("libpipewire-0.3.so.0", RTLD_LAZY);
	if (!library)
		return false;
#define FIND(name) \
	pw.name = dlsym(library, "pw_" #name); \
	if (!pw.name) \
		return false;
	FUNCTIONS(FIND)
	pw.init(NULL, NULL);
	return true;
}

struct client *scope_pw_connect(void) {
	struct client *client = calloc(1, sizeof *client);
	if (!client)
		return NULL;
	client->loop = pw.loop_new(NULL);
	// One frame needs no real-time thread, which the library would request over D-Bus.
	if (client->loop)
		client->context = pw.context_new(client->loop, pw.properties_new("module.rt", "false", "support.dbus", "false", NULL), 0);
	if (client->context)
		client->core = pw.context_connect(client->context, NULL, 0);
	if (!client->core) {
		scope_pw_close(client);
		return NULL;
	}
	return client;
}

void scope_pw_close(struct client *client) {
	if (client->context)
		pw.context_destroy(client->context); // also destroys the core
	if (client->loop)
		pw.loop_destroy(client->loop);
	free(client);
}

void scope_pw_dispatch(struct client *client, int milliseconds) {
	pw_loop_enter(client->loop);
	pw_loop_iterate(client->loop, milliseconds);
	pw_loop_leave(client->loop);
}

static void on_state_changed(void *data, enum pw_stream_state old, enum pw_stream_state state, const char *error) {
	struct reader *reader = data;
	if (state == PW_STREAM_STATE_ERROR || state == PW_STREAM_STATE_UNCONNECTED)
		reader->frame.failed = true;
}

// Once the format is negotiated, requests at most two buffers, since each is as large as a monitor.
static void on_param_changed(void *data, uint32_t id, const struct spa_pod *param) {
	struct reader *reader = data;
	struct spa_video_info_raw format = {0};
	if (id != SPA_PARAM_Format || !param || spa_format_video_raw_parse(param, &format) < 0)
		return;
	reader->frame.width = format.size.width;
	reader->frame.height = format.size.height;

	uint8_t storage[256];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(storage, sizeof storage);
	const struct spa_pod *buffers = spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_ParamBuffers, SPA_PARAM_Buffers,
		SPA_PARAM_BUFFERS_buffers, SPA_POD_CHOICE_RANGE_Int(2, 1, 2),
		SPA_PARAM_BUFFERS_dataType, SPA_POD_CHOICE_FLAGS_Int(1 << SPA_DATA_MemFd));
	pw.stream_update_params(reader->stream, &buffers, 1);
}

static void on_remove_buffer(void *data, struct pw_buffer *buffer) {
	struct reader *reader = data;
	reader->frame.pixels = NULL;
}

static bool is_complete_frame(const struct spa_data *plane, const struct frame *frame) {
	const struct spa_chunk *chunk = plane->chunk;
	return plane->data && chunk->size > 0 && !(chunk->flags & SPA_CHUNK_FLAG_CORRUPTED) && chunk->stride > 0 &&
		chunk->offset + (uint64_t)chunk->stride * frame->height <= plane->maxsize;
}

// The buffer that holds the frame is never queued again, so the producer cannot overwrite it.
static void on_process(void *data) {
	struct reader *reader = data;
	while (!reader->frame.pixels) {
		struct pw_buffer *buffer = pw.stream_dequeue_buffer(reader->stream);
		if (!buffer)
			return;
		struct spa_data *plane = buffer->buffer->datas;
		if (buffer->buffer->n_datas > 0 && is_complete_frame(plane, &reader->frame)) {
			reader->frame.pixels = SPA_PTROFF(plane->data, plane->chunk->offset, void);
			reader->frame.stride = plane->chunk->stride;
		} else {
			pw.stream_queue_buffer(reader->stream, buffer);
		}
	}
}

static const struct pw_stream_events events = {
	PW_VERSION_STREAM_EVENTS,
	.state_changed = on_state_changed,
	.param_changed = on_param_changed,
	.remove_buffer = on_remove_buffer,
	.process = on_process,
};

struct reader *scope_pw_open_reader(struct client *client, uint32_t node) {
	struct reader *reader = calloc(1, sizeof *reader);
	if (!reader)
		return NULL;
	// If the node no longer exists, the session manager must not link a camera instead.
	reader->stream = pw.stream_new(client->core, "Scope", pw.properties_new(
		PW_KEY_MEDIA_TYPE, "Video", PW_KEY_MEDIA_CATEGORY, "Capture", PW_KEY_MEDIA_ROLE, "Screen",
		PW_KEY_NODE_DONT_RECONNECT, "true", "node.dont-fallback", "true", NULL));
	if (!reader->stream) {
		free(reader);
		return NULL;
	}
	pw.stream_add_listener(reader->stream, &reader->listener, &events, reader);

	// The format has no DMA-BUF modifier, so the pixels arrive in shared memory.
	uint8_t storage[512];
	struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(storage, sizeof storage);
	const struct spa_pod *format = spa_pod_builder_add_object(&builder, SPA_TYPE_OBJECT_Format, SPA_PARAM_EnumFormat,
		SPA_FORMAT_mediaType, SPA_POD_Id(SPA_MEDIA_TYPE_video),
		SPA_FORMAT_mediaSubtype, SPA_POD_Id(SPA_MEDIA_SUBTYPE_raw),
		SPA_FORMAT_VIDEO_format, SPA_POD_CHOICE_ENUM_Id(3, SPA_VIDEO_FORMAT_BGRx, SPA_VIDEO_FORMAT_BGRx, SPA_VIDEO_FORMAT_BGRA));
	enum pw_stream_flags flags = PW_STREAM_FLAG_AUTOCONNECT | PW_STREAM_FLAG_MAP_BUFFERS | PW_STREAM_FLAG_DONT_RECONNECT;
	if (pw.stream_connect(reader->stream, PW_DIRECTION_INPUT, node, flags, &format, 1) < 0)
		reader->frame.failed = true;
	return reader;
}

struct frame scope_pw_get_frame(struct reader *reader) { return reader->frame; }

void scope_pw_close_reader(struct reader *reader) {
	pw.stream_destroy(reader->stream);
	free(reader);
}
