//! TLS for ureq by our own rules, since its own can check either all of a certificate or nothing.

use std::fmt::{Debug, Formatter};
use std::io::{Read, Write};
use std::sync::Arc;

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use ureq::config::Config;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, TcpConnector, Transport,
    TransportAdapter,
};
use ureq::{Agent, Error};

/// An agent for one host. A failed handshake is an [`Error::Rustls`].
pub(super) fn agent(config: Config, tls: ClientConfig, host: ServerName<'static>) -> Agent {
    let connector = TcpConnector::default().chain(Handshake { tls: Arc::new(tls), host });
    Agent::with_parts(config, connector, DefaultResolver::default())
}

#[derive(Debug)]
struct Handshake {
    tls: Arc<ClientConfig>,
    host: ServerName<'static>,
}

impl<Socket: Transport> Connector<Socket> for Handshake {
    type Out = Encrypted;

    fn connect(
        &self,
        details: &ConnectionDetails,
        socket: Option<Socket>,
    ) -> Result<Option<Encrypted>, Error> {
        let Some(socket) = socket else { return Ok(None) };
        let mut socket = TransportAdapter::new(socket.boxed(), details.current_time.clone());
        socket.set_timeout(details.timeout);
        let mut session = ClientConnection::new(self.tls.clone(), self.host.clone())?;
        if let Err(error) = session.complete_io(&mut socket) {
            return Err(error.downcast::<rustls::Error>().map_or_else(Error::from, Error::from));
        }
        let (input, output) =
            (details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Encrypted(StreamOwned::new(session, socket), LazyBuffers::new(input, output))))
    }
}

struct Encrypted(StreamOwned<ClientConnection, TransportAdapter>, LazyBuffers);

impl Debug for Encrypted {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        out.write_str("TLS")
    }
}

impl Transport for Encrypted {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.1
    }

    fn transmit_output(&mut self, length: usize, limit: NextTimeout) -> Result<(), Error> {
        let Self(stream, buffers) = self;
        stream.sock.set_timeout(limit);
        Ok(stream.write_all(&buffers.output()[..length]).and_then(|()| stream.flush())?)
    }

    fn await_input(&mut self, limit: NextTimeout) -> Result<bool, Error> {
        let Self(stream, buffers) = self;
        stream.sock.set_timeout(limit);
        let length = stream.read(buffers.input_append_buf())?;
        buffers.input_appended(length);
        Ok(length != 0)
    }

    fn is_open(&mut self) -> bool {
        self.0.sock.get_mut().is_open()
    }

    fn is_tls(&self) -> bool {
        true
    }
}
