//! Connections, and the end of those whose client has gone quiet. `axum::serve` would keep them for ever.

use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use loadgate_core::limits;
use tokio::net::TcpListener;
use tower_layer::Layer;

/// Finishes the requests that are under way once `stop` resolves.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let open = GracefulShutdown::new();
    let mut stop = std::pin::pin!(stop);
    // Proxies keep an idle connection for a minute, and should be the ones to close it.
    let patience = Duration::from_secs(limits::get().stall_seconds as u64).mul_f32(1.25);
    loop {
        let (stream, address) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        // The second ends a download that its client has stopped reading.
        drop(stream.set_nodelay(true).and(socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(patience))));
        let service = TowerToHyperService::new(Extension(ConnectInfo(address)).layer(router.clone()));
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(open.watch(connection));
    }
    drop(listener);
    open.shutdown().await;
}
