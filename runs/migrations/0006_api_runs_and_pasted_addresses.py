from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0005_holds_and_submissions"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="from_api",
            field=models.BooleanField(default=False, verbose_name="started through the API"),
        ),
        migrations.AlterField(
            model_name="destination",
            name="url",
            field=models.CharField(
                help_text="Paste the webhook address from Slack, Teams or Discord. Any other http(s) address is sent JSON, and an Apprise URL works too. It is a secret: only admins see it.",
                max_length=2000,
                verbose_name="address",
            ),
        ),
    ]
