//! The HTTP client that downloads and plugins start from.

use std::sync::{Arc, LazyLock};

use reqwest::ClientBuilder;
use rustls::{
    ClientConfig, DigitallySignedStruct, Error, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, ServerName, UnixTime},
};
use rustls_platform_verifier::Verifier;

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is small and easy to build"
)]
static CRYPTO: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| ring::default_provider().into());

/// A client with TLS and a User-Agent. Building it reads nothing from disk.
pub(crate) fn client_builder() -> ClientBuilder {
    let tls = ClientConfig::builder_with_provider(CRYPTO.clone())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions of TLS")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(LazyVerifier))
        .with_no_client_auth();
    ClientBuilder::new()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("medialens/", env!("CARGO_PKG_VERSION")))
}

/// The platform's verifier, made at the first handshake.
///
/// Loading the system's certificates takes milliseconds and fails in a container that has none.
/// Plain HTTP to a local server should suffer from neither.
#[derive(Debug)]
struct LazyVerifier;

fn platform() -> Result<&'static Verifier, Error> {
    static VERIFIER: LazyLock<Result<Verifier, Error>> =
        LazyLock::new(|| Verifier::new(CRYPTO.clone()));
    VERIFIER.as_ref().map_err(Error::clone)
}

impl ServerCertVerifier for LazyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        platform()?.verify_server_cert(certificate, intermediates, name, ocsp_response, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        platform()?.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        platform()?.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
