package main

import (
	"context"

	"github.com/spf13/cobra"

	"scope/cmd/internal/cli"
	"scope/lasso"
	"scope/mask"
	"scope/mask/heif"
	"scope/mask/imagefile"
	"scope/session"
	"scope/session/services"
)

// A lassoFlag distinguishes an absent --lasso, which selects the whole image, from an
// empty one, which is an error.
type lassoFlag struct{ points *string }

func (f *lassoFlag) String() string { return "" }
func (f *lassoFlag) Type() string   { return "POINTS" }
func (f *lassoFlag) Set(points string) error {
	f.points = &points
	return nil
}

func addLassoFlag(command *cobra.Command) *lassoFlag {
	f := new(lassoFlag)
	command.Flags().Var(f, "lasso", `what to select, as "x,y x,y x,y ..." in the picture's pixels`)
	return f
}

// selectInSession makes the lasso's part of the image at path the selection of s.
func (f *lassoFlag) selectInSession(ctx context.Context, s *session.Session, backend *services.Services, path string) error {
	return cli.ReadInput(ctx, func() error {
		img, coverage, err := f.openAndRasterize(backend, path)
		if err != nil {
			return err
		}
		return s.Select(img, coverage)
	})
}

// maskFile applies the lasso to the image at path.
func (f *lassoFlag) maskFile(ctx context.Context, backend *services.Services, path string) (mask.Selection, error) {
	masked := make(chan mask.Selection, 1)
	err := cli.ReadInput(ctx, func() error {
		img, coverage, err := f.openAndRasterize(backend, path)
		if err != nil {
			return err
		}
		selection, err := mask.Apply(img, coverage)
		masked <- selection
		return err
	})
	if err != nil {
		return mask.Selection{}, err
	}
	return <-masked, nil
}

func (f *lassoFlag) openAndRasterize(backend *services.Services, path string) (img mask.Source, coverage lasso.Coverage, err error) {
	var shape lasso.Shape
	if f.points != nil {
		shape, err = lasso.Parse(*f.points)
		if err != nil {
			return nil, coverage, err
		}
	}
	img, err = imagefile.Open(path, heif.Decoder{NewRunner: backend.Launcher.NewRunner})
	if err != nil {
		return nil, coverage, err
	}
	if shape == nil {
		return img, lasso.FullCoverage(img.Bounds()), nil
	}
	coverage, err = shape.Rasterize(img.Bounds())
	return img, coverage, err
}
