//! The certificates that a connection trusts.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::Fault;
use crate::address::Tls;

pub(super) fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with no cmake")]
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(super) fn authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>, Fault> {
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect);
    read.map_err(|error| Fault::Tls(format!("{}: {error}", path.display())))
}

pub(super) fn config(tls: &Tls) -> Result<ClientConfig, Fault> {
    let config =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    let config = config.map_err(|error| Fault::Tls(error.to_string()))?;
    let mut roots = RootCertStore::empty();
    match tls {
        Tls::Verified(Some(path)) => drop(roots.add_parsable_certificates(authorities(path)?)),
        Tls::Verified(None) | Tls::Off => roots.extend(webpki_roots::TLS_SERVER_ROOTS.to_vec()),
        Tls::Encrypted => {
            let any = Arc::new(AnyCertificate(provider()));
            return Ok(config
                .dangerous()
                .with_custom_certificate_verifier(any)
                .with_no_client_auth());
        }
    }
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}

/// What `sslmode=require` means to PostgreSQL's own clients.
#[derive(Debug)]
struct AnyCertificate(Arc<CryptoProvider>);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(
            message,
            certificate,
            signature,
            &self.0.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(
            message,
            certificate,
            signature,
            &self.0.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}
