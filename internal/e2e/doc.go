// The tests in this folder try the built program, and the repository as a whole.
//
// Kinds' identities need the versions of their modules, which a test knows only if it is that of a main package that imports them.
package main

import (
	_ "github.com/fovea-dag/fovea/pipeline/cli"
	_ "github.com/fovea-dag/fovea/stages"
)

func main() {}
