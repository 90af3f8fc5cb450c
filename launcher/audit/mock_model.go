package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"scope/launcher/codex"
	"scope/launcher/mockapi"
)

type object = map[string]any

// sampleArguments holds valid arguments for each reviewed function tool.
var sampleArguments = map[string]string{
	codex.SearchTool:             `{"search_query":[{"q":"audit"}]}`,
	"wait":                       `{"cell_id":"1","yield_time_ms":1}`,
	"send_message_to_user_async": `{"message":"audit"}`,
	"update_plan":                `{"plan":[{"step":"audit","status":"completed"}]}`,
}

// malformedArguments is sent because Codex reports a call with unparsable arguments as a
// different item type than a valid call.
const malformedArguments = "{"

// A mockModel calls every offered tool in its first response, and answers in the next.
type mockModel struct {
	mu           sync.Mutex
	requestCount int
	version      string
	tools        []tool // accumulated over all requests
}

func (m *mockModel) newHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc(mockapi.AccountsPath, mockapi.ConfirmAccount)
	mux.HandleFunc("GET "+mockapi.ResponsesPath, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then posts the whole request at once
	})
	mux.HandleFunc("POST "+mockapi.ResponsesPath, m.serveResponse)
	mux.HandleFunc(mockapi.SearchPath, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"output":"audit","results":[{"type":"text_result","ref_id":"turn0search0","title":"Audit","url":"https://example.org/"}]}`)
	})
	return mux
}

// recordRequest records the tools that r offers, and returns those to call: all of them for
// the first request, and none afterwards.
func (m *mockModel) recordRequest(r *http.Request) []tool {
	body, _ := mockapi.ReadBody(r) // parseTools rejects an incomplete body
	offered := parseTools(body)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requestCount++
	m.version = parseVersion(r.UserAgent())
	m.tools = append(m.tools, offered...)
	if m.requestCount > 1 {
		return nil
	}
	return offered
}

// getResult returns the version and tools from the recorded requests. ok is false if there was no request.
func (m *mockModel) getResult() (result Result, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return Result{Version: m.version, Tools: listToolNames(m.tools)}, m.requestCount > 0
}

func (m *mockModel) serveResponse(w http.ResponseWriter, r *http.Request) {
	tools := m.recordRequest(r)
	w.Header().Set("Content-Type", "text/event-stream")
	sendEvent := func(eventType string, fields object) {
		fields["type"] = "response." + eventType
		data, _ := json.Marshal(fields) // maps, slices and strings always marshal
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	sendEvent("created", object{"response": object{"id": "audit"}})
	sendEvent("output_item.done", object{"item": object{"type": "reasoning", "id": "r", "summary": []object{{"type": "summary_text", "text": "audit"}}}})
	for index, call := range buildCalls(tools) {
		call["call_id"] = fmt.Sprint("call", index)
		sendEvent("output_item.done", object{"item": call})
	}
	// Every response has an answer, since a hosted tool causes no second request.
	sendEvent("output_item.added", object{"item": buildMessage()})
	sendEvent("output_text.delta", object{"item_id": "m", "delta": "audit"})
	sendEvent("output_item.done", object{"item": buildMessage(object{"type": "output_text", "text": "audit"})})
	sendEvent("completed", object{"response": object{"id": "audit"}})
}

func buildMessage(content ...object) object {
	return object{"type": "message", "id": "m", "role": "assistant", "content": append([]object{}, content...)}
}

// buildCalls omits unreviewed tools: offering one already fails the audit.
func buildCalls(tools []tool) (calls []object) {
	for _, t := range tools {
		name := t.getQualifiedName()
		switch {
		case !codex.IsReviewedTool(name):
		case t.Type == codex.HostedSearchTool:
			calls = append(calls, object{"type": "web_search_call", "id": "w", "status": "completed", "action": object{"type": "search", "query": "audit"}})
		case t.Type == "custom":
			calls = append(calls, t.buildCall("custom_tool_call", "input", "text(1)"))
		default:
			calls = append(calls,
				t.buildCall("function_call", "arguments", cmp.Or(sampleArguments[name], "{}")),
				t.buildCall("function_call", "arguments", malformedArguments))
		}
	}
	return calls
}

func (t tool) buildCall(itemType, payloadField, payload string) object {
	call := object{"type": itemType, "name": t.Name, payloadField: payload}
	if t.namespace != "" {
		call["namespace"] = t.namespace
	}
	return call
}
