//! The certificates that a connection trusts.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use x509_cert::der::{Decode, Encode};
use x509_cert::{Certificate, TbsCertificate};

use super::Fault;
use crate::security::Verification;

pub(super) fn authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>, Fault> {
    let unusable = |why: String| Fault::Tls(format!("{}: {why}", path.display()));
    let read = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    match read.map_err(|error| unusable(error.to_string()))? {
        none if none.is_empty() => Err(unusable("it holds no certificate in PEM form".to_owned())),
        found => Ok(found),
    }
}

pub(super) fn config(verification: &Verification) -> Result<ClientConfig, Fault> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds with no cmake")]
    let provider = rustls::crypto::ring::default_provider();
    let (mut roots, mut listed) = (RootCertStore::empty(), Vec::new());
    match verification {
        Verification::None => {}
        Verification::Host(None) => roots.extend(webpki_roots::TLS_SERVER_ROOTS.to_vec()),
        Verification::Authority(path) | Verification::Host(Some(path)) => {
            listed = authorities(path)?;
            roots.add_parsable_certificates(listed.clone());
        }
    }
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { verification: verification.clone(), roots, listed, algorithms };
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|error| Fault::Tls(error.to_string()))?;
    Ok(config
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

#[derive(Debug)]
struct Verifier {
    verification: Verification,
    roots: RootCertStore,
    /// The certificates in the person's file.
    listed: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

/// rustls reads only version 3, and `openssl x509 -req` has long written version 1.
fn contents(certificate: &CertificateDer) -> Result<TbsCertificate, CertificateError> {
    let read = Certificate::from_der(certificate);
    read.map(|it| it.tbs_certificate).map_err(|_| CertificateError::BadEncoding)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.verification == Verification::None {
            return Ok(ServerCertVerified::assertion());
        }
        if self.listed.iter().any(|it| it == own) {
            // A self-signed certificate is its own authority, which rustls has no path for.
            let validity = contents(own)?.validity;
            let [from, to] =
                [validity.not_before, validity.not_after].map(|it| it.to_unix_duration().as_secs());
            if !(from..=to).contains(&now.as_secs()) {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let (own, all) = (ParsedCertificate::try_from(own)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(&own, &self.roots, chain, now, all)?;
        }
        if let Verification::Host(_) = self.verification {
            verify_server_name(&ParsedCertificate::try_from(own)?, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    /// Even with any certificate, the server must hold its key: channel binding rests on that.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = contents(certificate)?.subject_public_key_info.subject_public_key;
        let fitting = self.algorithms.mapping.iter().filter(|it| it.0 == signed.scheme);
        let is_valid = fitting
            .flat_map(|it| it.1)
            .any(|it| it.verify_signature(key.raw_bytes(), message, signed.signature()).is_ok());
        match is_valid {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = contents(certificate)?.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
