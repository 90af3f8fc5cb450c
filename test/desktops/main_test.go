//go:build integration

package desktops

import (
	"image"
	"testing"

	"scope/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var pattern = testenv.NewPatternImage(image.Pt(1280, 800))
