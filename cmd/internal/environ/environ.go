// Package environ replaces the environment of a process in which C threads are running.
//
// In a cgo program os.Setenv and os.Unsetenv also call C's setenv and unsetenv,
// which reallocate or shift the environ array without synchronizing with getenv.
// GLib's threads may call getenv at any time.
package environ

/*
#include <stdlib.h>

extern char **environ;

static char **load_environ(void) { return __atomic_load_n(&environ, __ATOMIC_ACQUIRE); }
static void store_environ(char **array) { __atomic_store_n(&environ, array, __ATOMIC_RELEASE); }
*/
import "C"

import (
	"os"
	"slices"
	"strings"
	"unsafe"
)

// Replace makes env, a list of "NAME=value" strings, the environment of both Go
// and C. It applies only the differences from [os.Environ], so that variables
// which C code has set, as for GTK, are otherwise preserved. Other threads may
// read the environment during the call, but must not modify it.
func Replace(env []string) {
	current, requested := parseVariables(os.Environ()), parseVariables(env)
	updated := parseVariables(readCArray(loadCArray()))
	var removedNames, changedNames []string
	for name := range current {
		if _, ok := requested[name]; !ok {
			removedNames = append(removedNames, name)
			delete(updated, name)
		}
	}
	for name, value := range requested {
		if oldValue, ok := current[name]; !ok || oldValue != value {
			changedNames = append(changedNames, name)
			updated[name] = value
		}
	}
	storeCArray(updated)

	// These calls update Go's copy. C's array already has the result, so unsetenv
	// finds nothing to remove, and setenv only overwrites one pointer with a
	// pointer to an equal string. Neither moves or frees an entry.
	for _, name := range removedNames {
		_ = os.Unsetenv(name)
	}
	for _, name := range changedNames {
		_ = os.Setenv(name, requested[name]) // parseVariables has dropped what Setenv rejects
	}
}

// parseVariables maps names to values, and drops malformed entries. Of duplicate
// names the first is used, as by getenv.
func parseVariables(env []string) map[string]string {
	variables := map[string]string{}
	for _, variable := range slices.Backward(env) {
		if name, value, ok := strings.Cut(variable, "="); ok && name != "" && !strings.Contains(variable, "\x00") {
			variables[name] = value
		}
	}
	return variables
}

func loadCArray() **C.char { return C.load_environ() }

// readCArray returns the strings of a NULL-terminated array.
func readCArray(array **C.char) (env []string) {
	for ; array != nil && *array != nil; array = (**C.char)(unsafe.Add(unsafe.Pointer(array), unsafe.Sizeof(*array))) {
		env = append(env, C.GoString(*array))
	}
	return env
}

// storeCArray atomically points environ at a new array of variables. The old
// array is neither modified nor freed, since a getenv call may be scanning it.
func storeCArray(variables map[string]string) {
	entries := make([]*C.char, 0, len(variables)+1)
	for name, value := range variables {
		entries = append(entries, C.CString(name+"="+value))
	}
	entries = append(entries, nil)
	array := (**C.char)(C.calloc(C.size_t(len(entries)), C.size_t(unsafe.Sizeof(entries[0]))))
	copy(unsafe.Slice(array, len(entries)), entries)
	C.store_environ(array)
}
