package singleinstance

import (
	"os"
	"testing"
	"time"
)

// isolateRoles gives the test socket names that no other process uses.
func isolateRoles(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("DISPLAY", ":0")
}

func TestGetSocketName_DependsOnRoleAndDisplay(t *testing.T) {
	isolateRoles(t)
	names := map[string]bool{GetSocketName("other"): true, GetSocketName("role"): true}
	for _, variable := range []string{"DISPLAY", "XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"} {
		t.Setenv(variable, "changed "+variable)
		names[GetSocketName("role")] = true
	}
	if len(names) != 5 {
		t.Errorf("got %v, expected 5 distinct names", names)
	}
	expected := GetSocketName("role")
	t.Setenv("DISPLAY", ":9")
	if actual := GetSocketName("role"); actual != expected {
		t.Errorf("DISPLAY changed the name on Wayland from %q to %q", expected, actual)
	}
}

func TestAcquire_ExclusiveUntilReleased(t *testing.T) {
	isolateRoles(t)
	release, ok := Acquire("role", func() {})
	defer release()
	if !ok {
		t.Fatal("cannot acquire a free role")
	}
	releaseDuplicate, ok := Acquire("role", func() {})
	releaseDuplicate()
	if ok {
		t.Error("acquired a held role")
	}
	if pid, ok := OwnerPID("role"); !ok || pid != os.Getpid() {
		t.Errorf("OwnerPID returned %d, %t, expected %d, true", pid, ok, os.Getpid())
	}
	if _, ok := OwnerPID("other"); ok {
		t.Error("a role that was never acquired has an owner")
	}

	release()
	if _, ok := OwnerPID("role"); ok {
		t.Error("a released role has an owner")
	}
	release, ok = Acquire("role", func() {})
	defer release()
	if !ok {
		t.Error("cannot acquire a released role")
	}
}

func TestOwnerPID_CallsOnQuery(t *testing.T) {
	isolateRoles(t)
	queries := make(chan struct{}, 1)
	release, _ := Acquire("role", func() { queries <- struct{}{} })
	defer release()
	OwnerPID("role")
	select {
	case <-queries:
	case <-time.After(10 * time.Second):
		t.Error("onQuery was not called")
	}
}
