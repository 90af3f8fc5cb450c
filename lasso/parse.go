package lasso

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const syntaxHint = `write points as "x,y x,y x,y", with a dot for decimals`

// Parse parses text of the form "x,y x,y x,y" into a shape with one region. Spaces are allowed around a comma.
func Parse(text string) (Shape, error) {
	if strings.Count(text, ",") > MaxPoints {
		return nil, errTooManyPoints
	}
	text = strings.Join(strings.Fields(text), " ")
	text = strings.NewReplacer(" , ", ",", ", ", ",", " ,", ",").Replace(text)
	if text == "" {
		return nil, errors.New("the lasso is empty; " + syntaxHint)
	}
	var path Path
	for field := range strings.SplitSeq(text, " ") {
		left, right, _ := strings.Cut(field, ",")
		x, errX := strconv.ParseFloat(left, 64)
		y, errY := strconv.ParseFloat(right, 64)
		if errX != nil || errY != nil {
			return nil, fmt.Errorf("lasso point %d is %.40q; %s", len(path)+1, field, syntaxHint)
		}
		path = append(path, Point{x, y})
	}
	shape := Shape{{Path: path}}
	if err := shape.validate(); err != nil {
		return nil, err
	}
	return shape, nil
}
