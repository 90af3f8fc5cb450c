package runtimedir

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestRemoveStaleSessions_KeepsStartingSession(t *testing.T) {
	parentDir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	var cleaners sync.WaitGroup
	defer cleaners.Wait()
	defer stop()
	for range 4 {
		cleaners.Go(func() {
			for ctx.Err() == nil {
				removeStaleSessions(parentDir)
			}
		})
	}
	for i := range 2000 {
		path := filepath.Join(parentDir, strconv.Itoa(i))
		lockedDir, err := createAndLock(path)
		if err != nil {
			t.Fatal(err)
		}
		removeStaleSessions(parentDir)
		if !isSameFile(lockedDir, path) {
			t.Fatalf("session %d lost its directory", i)
		}
		lockedDir.Close()
	}
}

func TestRemoveExpired_KeepsOnlyUnexpiredHandover(t *testing.T) {
	path := t.TempDir()
	for name, age := range map[string]time.Duration{"search-new": 0, "search-old": TTL, "handover-new": 0, "handover-old": TTL, "handover-future": -2 * TTL} {
		dir, modTime := filepath.Join(path, name), time.Now().Add(-age)
		if err := os.Mkdir(dir, 0o700); err != nil || os.Chtimes(dir, modTime, modTime) != nil {
			t.Fatal("cannot make", dir)
		}
	}
	expect := func(sessionEnded bool, expected ...string) {
		removed := removeExpired(path, sessionEnded)
		var remaining []string
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			remaining = append(remaining, entry.Name())
		}
		if removed || !slices.Equal(remaining, expected) {
			t.Errorf("with ended = %t, %q are left, expected %q", sessionEnded, remaining, expected)
		}
	}
	expect(false, "handover-new", "search-new")
	expect(true, "handover-new")
}
