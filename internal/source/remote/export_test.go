package remote

import "time"

// Hurry makes the client retry at once and report every read.
func (c *Client) Hurry() { c.firstWait, c.progress.every = time.Millisecond, 0 }

// GiveUpAfter sets how long a server may be silent.
func (c *Client) GiveUpAfter(silence time.Duration) { c.maxSilence = silence }
