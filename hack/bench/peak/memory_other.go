//go:build !unix

package peak

import "os"

// Memory is 0, since it is unknown here.
func Memory(*os.ProcessState) float64 { return 0 }
