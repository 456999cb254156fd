from playwright.async_api import expect

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, ListedTest, Result
from tests.bot.tracking.scenes import OFF, UNSCHEDULED, disabled, push
from tests.bot.web.visiting import HOME, chromium, run_path
from tests.support.bench import ONE, TWO

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
ODD = f"tests/test_a.py::test_one[{MARKUP}{'x' * 150}]"
LOG = f"\x1b[31mwrong\x1b[0m {MARKUP}\n"
expect.set_options(timeout=60_000)


async def test_a_run_is_followed_by_keyboard_and_every_page_fits_a_phone_with_or_without_scripts(bench):
    await push(bench, UNSCHEDULED | {OFF: disabled(test_off="2999-01-01")})
    wire, number = await bench.wire(), await bench.pull(title=MARKUP)
    run, lease = await run_path(bench, number), await wire.lease()
    planned = [ListedTest(id=test, path="tests/test_a.py") for test in (ONE, TWO, ODD)]
    await wire.send(lease, AnyReport(planned=planned))

    async with chromium() as browser:
        page, complaints, fetched = await browser.new_page(), [], []
        page.set_default_timeout(60_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("request", lambda request: fetched.append(request.url))
        await page.goto(bench.url + run)
        for key in ("Tab", "Enter"):
            await page.keyboard.press(key)
        await expect(page.locator("main")).to_be_focused()
        name, tests = page.get_by_label("Name"), page.locator("#grid .id")
        await name.press_sequentially("TEST_ONE\n")
        await expect(tests).to_have_text([ONE, ODD])

        await name.fill("half typ")
        await wire.send(lease, AnyReport(results=[Result(id=test, status="passed") for test in (ONE, TWO)]))
        await expect(page.locator("#grid .mark")).to_have_text(["passed", "pending"])
        await expect(name).to_be_focused()
        await tests.last.focus()
        ending = AnyReport(
            results=[Result(id=ODD, status="failed", message=MARKUP, log=LOG)],
            compared=True,
            base_planned=planned,
            base_results=[Result(id=ODD, status="passed", log="fine on base")],
        )
        await wire.send(lease, ending, Ending.DONE)
        await expect(page.locator("h1")).to_have_text("1 of 3 tests failed")
        await expect(tests).to_have_text([ODD, ONE])
        await expect(tests.first).to_be_focused()
        await expect(name).to_have_value("half typ")

        await page.keyboard.press("Enter")
        await expect(page.locator("h1")).to_have_text(ODD)
        await expect(page.get_by_label("Head log")).to_have_text(f"wrong {MARKUP}")
        await expect(page.locator(".ansi-red")).to_have_css("color", "rgb(192, 35, 46)")
        await expect(page.get_by_label("Base log")).to_have_text("fine on base")
        await expect(page.locator("dd").first).to_contain_text("changed")
        await expect(page.locator("#history")).to_have_text("failed this run")
        await page.emulate_media(color_scheme="dark")
        await expect(page.locator("body")).to_have_css("background-color", "rgb(18, 21, 26)")
        assert complaints == []
        assert all(url.startswith(f"{bench.url}/") for url in fetched)

        phone = await browser.new_page(viewport={"width": 360, "height": 700}, java_script_enabled=False)
        phone.set_default_timeout(60_000)
        await phone.goto(f"{bench.url}{HOME}/runners")
        await phone.get_by_text("Sign in with GitHub").click()
        await phone.get_by_role("button", name="maintainer").click()
        await expect(phone.locator("tbody")).to_contain_text("Test CPU")
        paths = ("/", HOME, f"{HOME}/runners", f"{HOME}/disabled")
        for url in (*(bench.url + path for path in paths), page.url, bench.url + run):
            await phone.goto(url)
            assert await phone.evaluate("document.documentElement.scrollWidth") == 360, url
            assert await phone.locator("main :is(img, script), [style]").count() == 0, url
        await phone.get_by_label("Result").select_option("failing")
        await phone.get_by_role("button", name="Filter").click()
        await expect(phone.locator("#grid .id")).to_have_text([ODD])
