//go:build cgo

package environ

import (
	"maps"
	"os"
	"slices"
	"testing"
)

// setUpEnvironment sets three variables for the duration of the test.
func setUpEnvironment(t *testing.T) {
	original := os.Environ()
	t.Cleanup(func() { Replace(original) })
	Replace([]string{"KEPT=1", "CHANGED=old", "REMOVED=1"})
}

func TestReplace_UpdatesGoAndC(t *testing.T) {
	setUpEnvironment(t)
	Replace([]string{"KEPT=1", "CHANGED=new", "ADDED=a=b", "ADDED=duplicate", "EMPTY=", "MALFORMED", "=unnamed"})
	expected := []string{"ADDED=a=b", "CHANGED=new", "EMPTY=", "KEPT=1"}
	for language, env := range map[string][]string{"Go": os.Environ(), "C": readCArray(loadCArray())} {
		if slices.Sort(env); !slices.Equal(env, expected) {
			t.Errorf("%s has %q, expected %q", language, env, expected)
		}
	}
}

func TestReplace_DoesNotModifyPreviousArray(t *testing.T) {
	setUpEnvironment(t)
	array := loadCArray()
	expected := readCArray(array)
	Replace([]string{"CHANGED=new", "ADDED=1"})
	if actual := readCArray(array); !slices.Equal(actual, expected) {
		t.Errorf("the previous array has %q, expected %q", actual, expected)
	}
}

func TestReplace_PreservesVariablesSetByC(t *testing.T) {
	setUpEnvironment(t)
	storeCArray(map[string]string{"KEPT": "set by C", "CHANGED": "old", "REMOVED": "1", "GDK_GL": "disable"})
	t.Cleanup(func() { storeCArray(parseVariables(os.Environ())) })
	Replace([]string{"KEPT=1", "CHANGED=new"})
	expected := map[string]string{"KEPT": "set by C", "CHANGED": "new", "GDK_GL": "disable"}
	if actual := parseVariables(readCArray(loadCArray())); !maps.Equal(actual, expected) {
		t.Errorf("C has %q, expected %q", actual, expected)
	}
}
