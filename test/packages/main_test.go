//go:build integration

// Package packages tests what `make dist` and `make install` produce.
// `make test-packages` first runs install.sh, which installs both.
package packages

import (
	"testing"

	"scope/test/testenv"
)

const (
	distDir      = testenv.Source + "/dist"
	installedDir = testenv.Tools + "/installed"
	// cleanRoot is a minimal Debian with the .deb and its dependencies.
	cleanRoot = installedDir + "/root"
	// sourceInstallPrefix was installed by `make install` from a clone that has since been deleted.
	sourceInstallPrefix = installedDir + "/from-source"
)

func TestMain(m *testing.M) { testenv.Main(m) }
