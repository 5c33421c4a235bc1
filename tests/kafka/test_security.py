"""Against a local broker with TLS, SASL and ACLs. Only its plain listener may do everything."""

import json
import socket
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import trustme
from confluent_kafka import admin
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from driftvote.kafka.cluster import Cluster
from driftvote.kafka.local_broker import local_broker
from tests.rig import Rig

PASSWORD = "a password for this test"


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("secured"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other-ca.pem")
    server = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    key = load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "server.pem").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())
    client = authority.issue_cert("client.test", common_name="app")
    client.private_key_pem.write_to_path(folder / "client.key")
    client.cert_chain_pems[0].write_to_path(folder / "client.pem")
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        tls, sasl = (f"127.0.0.1:{each.getsockname()[1]}" for each in sockets)
    modules = "org.apache.kafka.common.security"
    scram = f"sasl.jaas.config={modules}.scram.ScramLoginModule required;"
    more = f"""
listeners=LISTENERS,SSL://{tls},SASL_SSL://{sasl}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={folder}/server.pem
ssl.truststore.type=PEM
ssl.truststore.location={folder}/ca.pem
listener.name.ssl.ssl.client.auth=required
ssl.principal.mapping.rules=RULE:^.*CN=([^,]*).*$/$1/,DEFAULT
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required \
user_app="{PASSWORD}";
listener.name.sasl_ssl.scram-sha-256.{scram}
listener.name.sasl_ssl.scram-sha-512.{scram}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS"""
    with local_broker(folder / "kafka", more=more) as broker:
        cluster = Cluster(broker.address)
        owner = admin.AdminClient(cluster.client_settings())
        for mechanism in (admin.ScramMechanism.SCRAM_SHA_256, admin.ScramMechanism.SCRAM_SHA_512):
            info = admin.ScramCredentialInfo(mechanism, 4096)
            change = admin.UserScramCredentialUpsertion("app", info, PASSWORD.encode())
            owner.alter_user_scram_credentials([change])["app"].result()
        yield SimpleNamespace(folder=folder, cluster=cluster, owner=owner, tls=tls, sasl=sasl)


def connection(secured, way, ca="ca.pem"):
    lines = ["[security]", f'ca_file = "{secured.folder / ca}"']
    if way == "mutual":
        lines += [f'certificate_file = "{secured.folder}/client.pem"']
        lines += [f'key_file = "{secured.folder}/client.key"']
    elif way != "anonymous":
        password = '{ file = "password" }' if way == "PLAIN" else '{ env = "TEST_PASSWORD" }'
        lines += [f'sasl = "{way}"', 'username = "app"', f"password = {password}"]
    address = secured.tls if way in ("mutual", "anonymous") else secured.sasl
    return "\n".join([f'broker = "{address}"', *lines])


def grant(secured, right):
    kind, _, prefix = right["resource"].partition(" ")
    resource = admin.ResourceType[kind.upper().replace("-", "_")]
    pattern = admin.ResourcePatternType["PREFIXED" if prefix else "LITERAL"]
    for name in right["operations"]:
        operation, allow = admin.AclOperation[name.upper()], admin.AclPermissionType.ALLOW
        acl = admin.AclBinding(resource, right["name"], pattern, "User:app", "*", operation, allow)
        secured.owner.create_acls([acl])[acl].result()


@pytest.mark.parametrize("way", ["mutual", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_it_runs_with_only_what_status_asks_for(secured, way, run, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    (tmp_path / "password").write_text(PASSWORD + "\n")
    (tmp_path / "cluster.toml").write_text(connection(secured, way))
    name, topic = way.lower(), f"payments-{way}"
    secured.cluster.create_topic(topic, 1, {})
    grant(secured, {"resource": "topic", "name": topic, "operations": ["Read"]})
    with Rig(secured.cluster, name, tmp_path) as rig:
        rig.send(topic, [{"x": n % 5, "y": n % 5 > 2} for n in range(100)])
        code, _, err = run(f"init --name {name} --topic {topic} --target y --config cluster.toml")
        assert code == 0, err
        assert "status --needs" in run("run pipeline.toml")[2]
        code, out, _ = run("status pipeline.toml --json")
        assert code == 1
        for need in json.loads(out)["topics"]:
            secured.cluster.create_topic(need["topic"], need["partitions"], need["config"])
        for right in json.loads(out)["rights"]:
            grant(secured, right)
        rig.start()
        rig.wait_until(lambda: '"accuracy":0.9' in run("status pipeline.toml --json")[1])
        assert run("export pipeline.toml --out model")[0] == 0
        assert run("record --config pipeline.toml --out recording")[0] == 0
    for path in (rig.log, rig.config, tmp_path / "recording"):
        assert PASSWORD.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    ("way", "ca", "cause"),
    [
        ("SCRAM-SHA-512", "ca.pem", "invalid credentials"),
        ("SCRAM-SHA-512", "other-ca.pem", "certificate verify failed"),
        ("anonymous", "ca.pem", "certificate"),
        ("unreachable", "", "Connection refused"),
    ],
)
def test_a_refusal_comes_in_seconds_with_its_cause(
    secured, way, ca, cause, run, tmp_path, monkeypatch
):
    monkeypatch.setenv("TEST_PASSWORD", "a wrong password")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = f'broker = "127.0.0.1:{closed.getsockname()[1]}"'
        (tmp_path / "c.toml").write_text(connection(secured, way, ca) if ca else unreachable)
        started = time.monotonic()
        code, _, err = run("record topic --config c.toml --out recording")
    assert (code, time.monotonic() - started < 15) == (1, True)
    assert cause in err
    assert "a wrong password" not in err


def test_a_password_in_the_file_is_refused_without_being_shown(run, tmp_path):
    (tmp_path / "c.toml").write_text(f'[security]\npassword = "{PASSWORD}"')
    _, _, err = run("record topic --config c.toml --out recording")
    assert ("keep secrets out" in err, PASSWORD in err) == (True, False)
