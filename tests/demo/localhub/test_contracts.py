"""Every other test here is a contract test too, through the `hub` fixture. These show that it can fail."""

from dataclasses import replace

from tests.support.contracts import delivery_problems, exchange_problems


async def test_a_wrong_request_response_or_webhook_is_caught(hub, project, bot, inbox):
    await bot("POST ~/issues", {"title": "Bug"})
    await inbox.take()
    exchange, delivery = hub.requests[-1], hub.webhooks.log[-1]
    assert exchange_problems(exchange) == delivery_problems(delivery) == []

    for change, message in (
        ({"body": {"name": "Bug"}}, "'title' is a required property"),
        ({"response": exchange.response | {"number": "1"}}, "$.number"),
        ({"response": exchange.response | {"state_reason": "tired"}}, "$.state_reason"),
        ({"status": 200}, "never answers 200"),
        ({"path": "/repos/acme/kernels/wishes"}, "not an operation"),
    ):
        [problem] = exchange_problems(replace(exchange, **change))
        assert message in problem
    [problem] = delivery_problems(replace(delivery, payload=delivery.payload | {"sender": 1}))
    assert "$.sender" in problem
