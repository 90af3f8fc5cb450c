package fakeopenai

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"scope/launcher/mockapi"
)

// A Request is what Codex sent to begin a turn.
type Request struct {
	Arrived time.Time
	// Body includes the earlier messages on the same WebSocket.
	Body string
}

// PNG returns the encoded image in the request.
func (r Request) PNG() []byte {
	_, rest, _ := bytes.Cut([]byte(r.Body), []byte("data:image/png;base64,"))
	encoded, _, _ := bytes.Cut(rest, []byte(`"`))
	return must(base64.StdEncoding.AppendDecode(nil, encoded))
}

// Image returns the decoded image in the request, including the color of transparent pixels.
func (r Request) Image() *image.NRGBA {
	return must(png.Decode(bytes.NewReader(r.PNG()))).(*image.NRGBA)
}

func (server *Server) handleResponses(w http.ResponseWriter, r *http.Request) {
	script := server.Script()
	switch {
	case !server.isAuthorized(r):
		http.Error(w, `{"error":{"code":"token_expired"}}`, http.StatusUnauthorized)
	case r.Method == http.MethodGet && script.NoWebSocket != 0:
		w.WriteHeader(script.NoWebSocket)
	case r.Method == http.MethodGet:
		server.serveWebSocket(w, r)
	default:
		body, _ := mockapi.ReadBody(r)
		if server.shouldReject(script, body) {
			http.Error(w, script.Body, script.Status)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		server.sendResponse(r.Context(), nil, body, func(event Object) {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], must(json.Marshal(event)))
			w.(http.Flusher).Flush()
		})
	}
}

func (server *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	send := func(event Object) { _ = conn.Write(r.Context(), websocket.MessageText, must(json.Marshal(event))) }
	var warmupBody []byte
	for {
		_, body, err := conn.Read(r.Context())
		if err != nil {
			return
		}
		script := server.Script()
		switch {
		case bytes.Contains(body, []byte(`"generate":false`)): // Codex's warm-up request
			warmupBody = body
			time.Sleep(script.Latency.Request)
			send(newResponseEvent("created"))
			send(newResponseEvent("completed"))
		case server.shouldReject(script, body):
			event := Object{"type": "error", "status": script.Status}
			_ = json.Unmarshal([]byte(script.Body), &event)
			send(event)
		case !server.sendResponse(r.Context(), warmupBody, body, func(event Object) {
			if event["type"] == "response.created" { // over HTTPS, wrapWithScript applies this latency
				time.Sleep(script.Latency.Request)
			}
			send(event)
		}):
			return
		}
	}
}

// shouldReject reports whether to answer the request body with script.Status, and if so records the request.
func (server *Server) shouldReject(script Script, body []byte) bool {
	otherModel := script.OnlyModel != "" && !bytes.Contains(body, []byte(`"model":"`+script.OnlyModel+`"`))
	if script.Status == 0 || otherModel || !server.shouldInjectFault(script) {
		return false
	}
	server.recordRequest(body)
	return true
}

// shouldInjectFault counts a fault, and reports whether the count is within script.Faults.
func (server *Server) shouldInjectFault(script Script) bool {
	server.mu.Lock()
	defer server.mu.Unlock()
	server.faultCount++
	return script.MaxFaultCount == 0 || server.faultCount <= script.MaxFaultCount
}

func (server *Server) recordRequest(parts ...[]byte) {
	arrived := time.Now()
	server.updateTraffic(func(t *Traffic) { t.Requests = append(t.Requests, Request{arrived, string(bytes.Join(parts, nil))}) })
}

func newResponseEvent(stage string) Object {
	return Object{"type": "response." + stage, "response": Object{"id": fmt.Sprint("response", time.Now().UnixNano())}}
}

// sendResponse sends the script's tool call or, once body holds the tool's output, its answer. It returns
// false if the caller must drop the connection.
func (server *Server) sendResponse(ctx context.Context, warmupBody, body []byte, send func(Object)) bool {
	script := server.Script()
	sendMessage := messageWriter{ctx, server, script, send}.sendMessage
	call := script.Call
	if call == nil && script.Query != "" {
		call = NewWebCall(Object{"search_query": []Object{{"q": script.Query}}})
	}
	isFirstStep := !bytes.Contains(body, []byte(`_call_output"`))
	if isFirstStep {
		server.recordRequest(warmupBody, body)
	} else {
		server.updateTraffic(func(t *Traffic) { t.ToolOutputs = append(t.ToolOutputs, string(body)) })
	}
	send(newResponseEvent("created"))
	if isFirstStep && script.Commentary != "" {
		sendMessage("commentary", script.Commentary)
	}
	if isFirstStep && call != nil {
		send(Object{"type": "response.output_item.done", "item": call})
		send(newResponseEvent("completed"))
		return true
	}
	if script.Hold != nil {
		server.updateTraffic(func(t *Traffic) { t.BlockedCount++ })
	}
	waitForRelease(ctx, script.Hold)
	if script.Partial != "" {
		sendMessage("partial_answer", script.Partial)
	}
	sendMessage("final_answer", script.Answer)
	if script.DropConnection && server.shouldInjectFault(script) {
		return false
	}
	if script.IncompleteReason != "" {
		send(Object{"type": "response.incomplete", "response": Object{"id": "r", "incomplete_details": Object{"reason": script.IncompleteReason}}})
		return true
	}
	send(newResponseEvent("completed"))
	return true
}

// NewWebCall returns a function_call item that invokes the web tool with arguments.
func NewWebCall(arguments Object) Object {
	return Object{"type": "function_call", "call_id": "c1", "namespace": "web", "name": "run", "arguments": string(must(json.Marshal(arguments)))}
}

// A messageWriter sends the model's messages on one response stream.
type messageWriter struct {
	ctx    context.Context
	server *Server
	script Script
	send   func(Object)
}

func (writer messageWriter) sendMessage(phase, text string) {
	id := fmt.Sprint("msg_", time.Now().UnixNano())
	message := func(content ...Object) Object {
		return Object{"type": "message", "id": id, "role": "assistant", "phase": phase, "content": append([]Object{}, content...)}
	}
	if writer.script.Stream {
		writer.send(Object{"type": "response.output_item.added", "item": message()})
		writer.streamDeltas(id, text, phase == "final_answer")
	} else {
		time.Sleep(writer.script.Latency.Word * time.Duration(len(splitWords(text))))
	}
	writer.send(Object{"type": "response.output_item.done", "item": message(Object{"type": "output_text", "text": text})})
}

func (writer messageWriter) streamDeltas(id, text string, isAnswer bool) {
	deltas := splitWords(text)
	if isAnswer && writer.script.Deltas != nil {
		deltas = writer.script.Deltas
	}
	mustPause := isAnswer && writer.script.Pause != nil
	var sent strings.Builder
	due := time.Now()
	for _, delta := range deltas {
		time.Sleep(time.Until(due))
		writer.server.updateTraffic(func(t *Traffic) { t.Deltas = append(t.Deltas, Delta{time.Now(), delta}) })
		writer.send(Object{"type": "response.output_text.delta", "item_id": id, "delta": delta})
		sent.WriteString(delta)
		if mustPause && strings.Contains(sent.String(), writer.script.PauseAfter) {
			mustPause = false
			writer.server.updateTraffic(func(t *Traffic) { t.BlockedCount++ })
			waitForRelease(writer.ctx, writer.script.Pause)
			due = time.Now()
		} else {
			due = due.Add(writer.script.Latency.Word)
		}
	}
}

func waitForRelease(ctx context.Context, hold chan struct{}) {
	if hold != nil {
		select {
		case <-hold:
		case <-ctx.Done():
		}
	}
}

func (server *Server) handleSearch(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	server.updateTraffic(func(t *Traffic) { t.Searches = append(t.Searches, string(body)) })
	waitForRelease(r.Context(), server.Script().HoldSearch)
	results := server.Script().Results
	if results == nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	_ = json.NewEncoder(w).Encode(Object{"output": "scripted results", "results": results})
}
