package apiclient

import (
	"bufio"
	"context"
	"net"
	"time"
)

// Waking up for each event of a busy watch costs more than decoding it. A
// batched connection that has read all there is pauses for more to gather.
const (
	batchPause  = 250 * time.Millisecond
	batchBuffer = 256 << 10
	// unpausedBytes lets the handshake and the headers through at once.
	unpausedBytes = 16 << 10
)

type batchedConn struct {
	net.Conn
	reader *bufio.Reader
	// drained is when a read last emptied the socket.
	drained time.Time
	total   int
}

func (c *Client) dialBatched(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &batchedConn{Conn: conn, reader: bufio.NewReaderSize(conn, batchBuffer)}, nil
}

func (c *batchedConn) Read(p []byte) (int, error) {
	if c.reader.Buffered() == 0 {
		time.Sleep(time.Until(c.drained.Add(batchPause)))
		if _, err := c.reader.Peek(1); err != nil {
			return 0, err
		}
		// After a large read there may be more that the socket had no room for.
		c.total += c.reader.Buffered()
		if c.total > unpausedBytes && c.reader.Buffered() < batchBuffer/4 {
			c.drained = time.Now()
		}
	}
	return c.reader.Read(p)
}
