package audit

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"scope/launcher/codex"
)

const catalogName = "catalogue.json"

// A cacheEntry is the content of a cache file. A missing or corrupt file only causes another audit.
type cacheEntry struct {
	Key             string
	Result          Result
	CatalogChecksum uint32
}

// RunCached returns the cached result for target, or else calls [Run] and caches its result.
func RunCached(ctx context.Context, target Target, binary Codex) (Result, error) {
	dir := filepath.Join(xdg.CacheHome, "scope")
	path := filepath.Join(dir, "audit.json")
	if target.LiveCatalog { // a separate file, since one search can need both results
		path = filepath.Join(dir, "audit-live.json")
	}
	key := computeCacheKey(target)
	if result, ok := loadResult(path, key); ok {
		return result, nil
	}
	result, err := Run(ctx, target, binary)
	// An EventError is not cached: a Codex that was killed mid-turn also causes one.
	if err == nil && result.EventError == "" && os.MkdirAll(dir, 0o700) == nil {
		storeResult(path, key, result)
	}
	return result, err
}

// computeCacheKey hashes everything that a result depends on: target, the command lines, and the
// allowed tools and item types. It includes the field names of a cacheEntry, so that a file
// with other field names is never decoded into zero values.
func computeCacheKey(target Target) string {
	input := fmt.Appendf(nil, "%#v %#v %q", cacheEntry{}, target,
		[][]string{codex.Command{}.BuildArgs(), codex.GetRefreshArgs(), codex.ListAllowedNames(), {codex.DefaultModel, codex.LogFilter}})
	return fmt.Sprintf("%x", sha256.Sum256(input))
}

// loadResult returns the result in the cache file at path, if its key and its catalog's checksum match.
func loadResult(path, key string) (Result, bool) {
	var entry cacheEntry
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &entry) != nil || entry.Key != key {
		return Result{}, false
	}
	if entry.Result.Command.UseLocalCatalog {
		entry.Result.Catalog, _ = os.ReadFile(filepath.Join(filepath.Dir(path), catalogName))
	}
	return entry.Result, crc32.ChecksumIEEE(entry.Result.Catalog) == entry.CatalogChecksum
}

func storeResult(path, key string, result Result) {
	if result.Command.UseLocalCatalog {
		_ = os.WriteFile(filepath.Join(filepath.Dir(path), catalogName), result.Catalog, 0o600)
	}
	if data, err := json.Marshal(cacheEntry{key, result, crc32.ChecksumIEEE(result.Catalog)}); err == nil {
		_ = os.WriteFile(path, data, 0o600)
	}
}
