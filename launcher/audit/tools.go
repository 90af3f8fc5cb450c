package audit

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

type tool struct {
	Type, Name, Description string
	Tools                   []tool
	namespace               string // empty for the default namespace
}

func (t tool) getQualifiedName() string {
	return joinNamespace(t.namespace, cmp.Or(t.Name, t.Type))
}

func joinNamespace(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "." + name
}

// parseTools lists the tools in the body of a model request: at the top level, in an input
// item, in a namespace, or declared in the description of exec. An unparsable body yields one
// unreviewed tool.
func parseTools(body []byte) []tool {
	var request struct {
		Tools []tool
		Input []struct{ Tools []tool }
	}
	if json.Unmarshal(body, &request) != nil {
		return []tool{{Name: "(a request that Scope cannot read)"}}
	}
	tools := flattenTools(request.Tools, "")
	for _, item := range request.Input {
		tools = append(tools, flattenTools(item.Tools, "")...)
	}
	return tools
}

func flattenTools(tools []tool, namespace string) (flattened []tool) {
	for _, t := range tools {
		switch {
		case t.Type == "namespace" && t.Name == "functions": // the default namespace
			flattened = append(flattened, flattenTools(t.Tools, namespace)...)
		case t.Type == "namespace":
			flattened = append(flattened, flattenTools(t.Tools, joinNamespace(namespace, t.Name))...)
		default:
			t.namespace = namespace
			flattened = append(flattened, t)
		}
		for _, declaration := range strings.Split(t.Description, "declare const tools: {")[1:] {
			nested, _, _ := strings.Cut(declaration, "(")
			flattened = append(flattened, tool{Name: t.Name + "/" + strings.TrimSpace(nested)})
		}
	}
	return flattened
}

// listToolNames returns the qualified names, sorted and without duplicates.
func listToolNames(tools []tool) (names []string) {
	for _, t := range tools {
		names = append(names, t.getQualifiedName())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
